#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/types/span.h>

#include "libs/catalog/catalog.h"
#include "services/api-server/discovery/api_groups.h"
#include "services/api-server/https/message.h"

namespace pinnace::api_server {

// Serves what the server says about itself, which needs no stored object:
//
//   /  /version                                 its paths and its version
//   /api  /apis  /apis/GROUP[/VERSION] ...      its resources, in both forms of discovery
//   /openapi/v2  /openapi/v3/...                their schemas
//
// All of it comes from the Catalog and the protos. Nothing is built until it is first asked for,
// and of an OpenAPI document only the text is kept. Not thread-safe.
class Discovery {
 public:
  // `catalog` must outlive this.
  explicit Discovery(const Catalog& catalog) : catalog_(catalog) {}

  // Returns the response, or nothing if the path is not one of those above. It serves any caller,
  // so RestFront must refuse anonymous callers first.
  std::optional<HttpResponse> Serve(const HttpRequest& request);

 private:
  struct CachedDocument {
    std::string text;
    std::string hash;  // The SHA-256 of `text`, in hex.
  };

  absl::Span<const ApiGroup> Groups();
  // Returns the document with this key, which `build` makes if it is not cached yet.
  const CachedDocument& FindOrBuild(const std::string& key, absl::FunctionRef<std::string()> build);
  const CachedDocument& OpenApiV3Document(const ApiGroupVersion& group_version);

  std::optional<HttpResponse> ServeDocument(const HttpRequest& request, const std::string& path);
  HttpResponse ServeOpenApiV2(const HttpRequest& request);
  HttpResponse ServeOpenApiV3Index(const HttpRequest& request);
  HttpResponse ServeOpenApiV3(const HttpRequest& request, const ApiGroupVersion& group_version);

  const Catalog& catalog_;
  std::vector<ApiGroup> groups_;  // Empty until Groups() is first called.
  // OpenAPI documents: those of v2 by media type, and those of v3 by path.
  std::map<std::string, CachedDocument> documents_;
};

}  // namespace pinnace::api_server
