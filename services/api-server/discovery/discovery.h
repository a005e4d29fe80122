#pragma once

#include <map>
#include <optional>
#include <string>

#include <absl/functional/function_ref.h>

#include "services/api-server/https/message.h"

namespace pinnace::api_server {

struct ApiGroup;

// What the server says about itself, which needs no stored object:
//
//   /  /version                            its paths and its version
//   /api  /apis  /apis/GROUP[/v1] ...      its resources, in both forms of discovery
//   /openapi/v2  /openapi/v3/...           their schemas
//
// All of it comes from the table of kinds and the protos. An OpenAPI document is built when it is
// first asked for, and only its text is kept. For use on one thread.
class Discovery {
 public:
  // Nothing if the path is not one of those above. It does not turn away anonymous callers: the
  // front does that first.
  std::optional<HttpResponse> Serve(const HttpRequest& request);

 private:
  struct Text {
    std::string bytes;
    std::string hash;
  };

  const Text& Remember(const std::string& key, absl::FunctionRef<std::string()> build);
  const Text& OpenApiV3(const ApiGroup& group);
  std::optional<HttpResponse> ServeDocument(const HttpRequest& request, const std::string& path);
  HttpResponse ServeOpenApiV2(const HttpRequest& request);
  HttpResponse ServeOpenApiV3Index(const HttpRequest& request);
  HttpResponse ServeOpenApiV3(const HttpRequest& request, const ApiGroup& group);

  std::map<std::string, Text> texts_;
};

}  // namespace pinnace::api_server
