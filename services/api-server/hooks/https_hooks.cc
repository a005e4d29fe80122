#include "services/api-server/hooks/https_hooks.h"

#include <cstddef>
#include <cstdint>
#include <utility>
#include <variant>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "libs/base/text.h"
#include "services/api-server/hooks/port_forward_tunnel.h"
#include "services/api-server/hooks/service_resolver.h"

namespace pinnace::api_server {
namespace {

// Returns the URL of a call, which tells the webhook how long it has, in whole seconds.
std::string UrlOfCall(const HookCall& call) {
  std::string url = call.target.url;
  if (const auto& service = call.target.service) {
    url = absl::StrCat("https://", service->name, ".", service->ns, ".svc:", service->port, "/",
                       absl::StripPrefix(service->path, "/"));
  }
  const int64_t seconds = absl::ToInt64Seconds(absl::Ceil(call.timeout, absl::Seconds(1)));
  return absl::StrCat(url, absl::StrContains(url, '?') ? "&" : "?", "timeout=", seconds, "s");
}

// A webhook answers with objects that are about as large as those it was sent.
size_t MaxResponseBytes(const HookCall& call) { return (size_t{16} << 20) + 4 * call.body.size(); }

absl::StatusOr<std::string> BodyOrError(const std::string& url,
                                        absl::StatusOr<http::Response> response) {
  const auto failure = [&url](absl::string_view why) {
    return absl::UnavailableError(absl::StrCat("Post \"", url, "\": ", why));
  };
  if (!response.ok()) return failure(response.status().message());
  if (response->status / 100 == 2) return std::move(response->body);
  return failure(absl::StrCat("the webhook responded with status ", response->status, ": ",
                              QuotedExcerpt(absl::StripAsciiWhitespace(response->body))));
}

}  // namespace

void HttpsHooks::Post(HookCall call, Reply<std::string> reply) {
  const std::string url = UrlOfCall(call);
  http::OnResponse reply_on_core = [&core = core_.executor, url, reply = std::move(reply)](
                                       absl::StatusOr<http::Response> response) mutable {
    absl::StatusOr<std::string> body = BodyOrError(url, std::move(response));
    core.Post(
        [body = std::move(body), reply = std::move(reply)]() mutable { reply(std::move(body)); });
  };
  absl::StatusOr<http::Route> route = RouteTo(call.target);
  if (!route.ok()) {
    reply_on_core(route.status());
    return;
  }
  const size_t max_response_bytes = MaxResponseBytes(call);
  client_.Post({.url = url,
                .route = *std::move(route),
                .ca_bundle = std::move(call.target.ca_bundle),
                .body = std::move(call.body),
                .timeout = call.timeout,
                .max_response_bytes = max_response_bytes},
               std::move(reply_on_core));
}

absl::StatusOr<http::Route> HttpsHooks::RouteTo(const WebhookClientConfig& target) {
  if (!target.service) return http::Route(http::ToUrlHost());
  const absl::StatusOr<ServiceBackend> backend =
      ResolveService(registry_, core_.random, *target.service);
  if (!backend.ok()) return backend.status();
  if (const auto* pod = std::get_if<PodPort>(&*backend)) {
    return http::Route(PortForwardTunnel(relay_, *pod));
  }
  return http::Route(std::get<TcpAddress>(*backend));
}

}  // namespace pinnace::api_server
