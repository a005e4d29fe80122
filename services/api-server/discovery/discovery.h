#pragma once

#include <cstddef>
#include <optional>

#include "libs/catalog/catalog.h"
#include "services/api-server/discovery/document_cache.h"
#include "services/api-server/https/message.h"

namespace pinnace::api_server {

// Serves what the server says about itself, which needs no stored object:
//
//   /  /version                                 its paths and its version
//   /api  /apis  /apis/GROUP[/VERSION] ...      its resources, in both forms of discovery
//   /openapi/v2  /openapi/v3/...                their schemas
//
// All of it comes from a Catalog and the protos. A new definition costs nothing here: a request
// builds only the document that it asks for. The text of a large document is kept until a
// definition in it changes, or until others need its room. Not thread-safe.
class Discovery {
 public:
  static constexpr size_t kMaxKeptBytes = size_t{16} << 20;

  // Returns the response, or nothing if the path is not one of those above. It serves any caller,
  // so RestFront must refuse anonymous callers first.
  std::optional<HttpResponse> Serve(const Catalog& catalog, const HttpRequest& request);

 private:
  DocumentCache documents_{kMaxKeptBytes};
};

}  // namespace pinnace::api_server
