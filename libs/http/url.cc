#include "libs/http/url.h"

#include <absl/strings/str_cat.h>
#include <boost/url/parse.hpp>
#include <boost/url/url_view.hpp>

namespace pinnace::http {

absl::StatusOr<Url> Url::Parse(absl::string_view text) {
  constexpr int kHttpsPort = 443;
  const auto url = boost::urls::parse_uri({text.data(), text.size()});
  if (!url) return absl::InvalidArgumentError("the URL is not valid");
  if (url->scheme_id() != boost::urls::scheme::https) {
    return absl::InvalidArgumentError("the URL's scheme must be https");
  }
  const std::string host = url->host_address();
  if (host.empty() || host.find('\0') != std::string::npos) {
    return absl::InvalidArgumentError("the URL has no valid host");
  }
  const int port = url->port().empty() ? kHttpsPort : url->port_number();
  if (port == 0) return absl::InvalidArgumentError("the URL's port must be between 1 and 65535");
  return Url{.address = {host, port},
             .authority = std::string(url->encoded_host_and_port()),
             .target = absl::StrCat(url->encoded_path().empty() ? "/" : "",
                                    std::string(url->encoded_target()))};
}

}  // namespace pinnace::http
