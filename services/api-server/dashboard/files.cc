#include "services/api-server/dashboard/files.h"

#include <string>
#include <string_view>
#include <vector>

#include "embedded/api_server_web.h"

namespace pinnace::api_server {

namespace {

// Under this policy nothing loads from elsewhere, and the browser refuses to turn any string into
// markup.
constexpr char kContentSecurityPolicy[] =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for "
    "'script'";

std::string ContentTypeOfFile(const std::string& file) {
  if (file.ends_with(".js")) return "text/javascript; charset=utf-8";
  if (file.ends_with(".css")) return "text/css; charset=utf-8";
  if (file.ends_with(".svg")) return "image/svg+xml";
  return "text/html; charset=utf-8";
}

}  // namespace

std::optional<HttpResponse> DashboardFile(const HttpRequest& request) {
  const std::vector<std::string>& path = request.path;
  if (request.method != "GET" || path.empty() || path[0] != "ui" || path.size() > 2) {
    return std::nullopt;
  }
  const bool names_a_file = path.size() == 2 && !path[1].empty();
  const std::string file = names_a_file ? path[1] : "index.html";
  const std::string_view bytes = EmbeddedWebFile(file);
  if (bytes.empty()) return std::nullopt;
  return HttpResponse{.content_type = ContentTypeOfFile(file),
                      .headers = {{"Content-Security-Policy", kContentSecurityPolicy},
                                  {"X-Content-Type-Options", "nosniff"}},
                      .body = std::string(bytes)};
}

}  // namespace pinnace::api_server
