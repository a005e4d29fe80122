#include "services/kubelet-agent/runtimes/cri/probes/http_request.h"

#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <boost/url/parse.hpp>
#include <boost/url/url.hpp>

#include "libs/base/text.h"
#include "libs/base/version.h"

namespace pinnace::kubelet_agent {
namespace {

bool IsAlnumOr(char c, absl::string_view others) {
  return absl::ascii_isalnum(c) || absl::StrContains(others, c);
}

// Drops the fragment, and escapes what a URL cannot hold. Escapes that are there already stay.
std::string EscapeUrl(absl::string_view text) {
  text = text.substr(0, text.find('#'));
  std::string escaped;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool is_escape = text[i] == '%' && i + 2 < text.size() &&
                           absl::ascii_isxdigit(text[i + 1]) && absl::ascii_isxdigit(text[i + 2]);
    if (is_escape || IsAlnumOr(text[i], "-._~!$&'()*+,;=:@/?")) {
      escaped += text[i];
    } else {
      absl::StrAppendFormat(&escaped, "%%%02X", static_cast<unsigned char>(text[i]));
    }
  }
  return escaped;
}

std::string RequestTarget(absl::string_view text) {
  return absl::StrCat(absl::StartsWith(text, "/") ? "" : "/", EscapeUrl(text));
}

// Returns the version of Kubernetes without its "v" and its patch number, as in "1.34".
absl::string_view MinorRelease() {
  const absl::string_view version = kKubernetesVersion;
  return version.substr(1, version.rfind('.') - 1);
}

}  // namespace

absl::StatusOr<TcpAddress> ResolveHostPort(const std::string& host, const v1::IntOrString& port,
                                           const v1::Container& container,
                                           const std::string& pod_ip) {
  TcpAddress server{host.empty() ? pod_ip : host, port.int_val()};
  if (server.host.empty()) return absl::InvalidArgumentError("the pod has no address yet");
  if (!absl::c_all_of(server.host, [](char c) { return IsAlnumOr(c, ".-_:"); })) {
    return absl::InvalidArgumentError(
        absl::StrCat("host: ", QuotedExcerpt(host), " is neither a name nor an address"));
  }
  const bool port_is_number = port.type() == 0;
  if (port_is_number) return server;
  for (const v1::ContainerPort& named : container.ports()) {
    if (named.name() == port.str_val()) return TcpAddress{server.host, named.container_port()};
  }
  return absl::InvalidArgumentError(
      absl::StrCat("port: the container has no port named ", QuotedExcerpt(port.str_val())));
}

std::string HttpGetRequest::Url() const {
  return absl::StrCat(tls ? "https://" : "http://", server.ToString(), target);
}

std::string HttpGetRequest::Serialize() const {
  std::string text = absl::StrCat("GET ", target, " HTTP/1.1\r\nHost: ",
                                  host_header.empty() ? server.ToString() : host_header, "\r\n");
  for (const auto& [name, value] : headers) absl::StrAppend(&text, name, ": ", value, "\r\n");
  return text + "Connection: close\r\n\r\n";
}

absl::StatusOr<HttpGetRequest> PlanHttpGet(const v1::HTTPGetAction& action, TcpAddress server,
                                           absl::string_view product) {
  HttpGetRequest request{.tls = action.scheme() == "HTTPS",
                         .server = std::move(server),
                         .target = RequestTarget(action.path())};
  bool has_agent = false;
  bool has_accept = false;
  for (const v1::HTTPHeader& header : action.http_headers()) {
    const auto is_control = [](char c) { return absl::ascii_iscntrl(c) && c != '\t'; };
    if (absl::c_any_of(header.value(), is_control)) {
      return absl::InvalidArgumentError(
          absl::StrCat("httpHeaders: remove the control character from ", header.name()));
    }
    const std::string name = absl::AsciiStrToLower(header.name());
    if (name == "user-agent") has_agent = true;
    if (name == "accept") has_accept = true;
    if (name == "host") {
      if (request.host_header.empty()) request.host_header = header.value();
      continue;
    }
    const bool promises_body = name == "content-length" || name == "transfer-encoding";
    const bool removes_default =
        header.value().empty() && (name == "user-agent" || name == "accept");
    if (!promises_body && !removes_default) {
      request.headers.push_back({header.name(), header.value()});
    }
  }
  if (!has_agent) {
    request.headers.push_back({"User-Agent", absl::StrCat(product, "/", MinorRelease())});
  }
  if (!has_accept) request.headers.push_back({"Accept", "*/*"});
  return request;
}

HttpGetRequest WithoutTls(HttpGetRequest request) {
  request.tls = false;
  std::erase_if(request.headers, [](const auto& header) {
    return absl::EqualsIgnoreCase(header.name, "Authorization");
  });
  return request;
}

absl::StatusOr<std::optional<HttpGetRequest>> PlanRedirect(const HttpGetRequest& request,
                                                           const ResponseHead& response) {
  namespace urls = boost::urls;
  constexpr int kRedirects[] = {301, 302, 303, 307, 308};
  if (!absl::c_linear_search(kRedirects, response.status) || response.location.empty()) {
    return std::nullopt;
  }
  const std::string base_text = request.Url();
  const std::string location_text = EscapeUrl(response.location);
  const auto base = urls::parse_uri(base_text);
  const auto location = urls::parse_uri_reference(location_text);
  urls::url url;
  const bool resolved = base && location && urls::resolve(*base, *location, url);
  if (!resolved) {
    return absl::InvalidArgumentError(
        absl::StrCat("cannot read the redirect to ", QuotedExcerpt(response.location)));
  }
  if (url.host_address() != request.server.host) return std::nullopt;

  HttpGetRequest next = request;
  next.tls = url.scheme_id() == urls::scheme::https;
  if (!next.tls && url.scheme_id() != urls::scheme::http) {
    return absl::InvalidArgumentError(
        absl::StrCat("cannot follow the redirect to ", QuotedExcerpt(response.location)));
  }
  const int usual_port = next.tls ? 443 : 80;
  next.server.port = url.port().empty() ? usual_port : url.port_number();
  const auto target = url.encoded_target();
  next.target = RequestTarget({target.data(), target.size()});
  if (location->has_scheme()) next.host_header.clear();
  return next;
}

}  // namespace pinnace::kubelet_agent
