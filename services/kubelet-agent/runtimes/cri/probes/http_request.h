#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "libs/base/address.h"
#include "pinnace/v1/container.pb.h"
#include "services/kubelet-agent/runtimes/cri/probes/response_head.h"

// What an httpGet action sends, and where redirects may take it.
namespace pinnace::kubelet_agent {

// Where an action connects: to `host` if it gives one, and to a port that `container` may name.
absl::StatusOr<TcpAddress> ResolveHostPort(const std::string& host, const v1::IntOrString& port,
                                           const v1::Container& container,
                                           const std::string& pod_ip);

struct HttpGetRequest {
  bool tls = false;
  TcpAddress server;
  std::string target;       // The path and query, escaped.
  std::string host_header;  // Empty for the server's own name.
  std::vector<std::pair<std::string, std::string>> headers;

  std::string Url() const;
  std::string Serialize() const;
};

// User-Agent is "PRODUCT/1.34" and Accept is "*/*", unless the action sets them. An empty value
// leaves either out. Fails for a value that would break out of its header.
absl::StatusOr<HttpGetRequest> PlanHttpGet(const v1::HTTPGetAction& action, TcpAddress server,
                                           absl::string_view product);

// The same request without TLS, and so without its Authorization header.
HttpGetRequest WithoutTls(HttpGetRequest request);

// The request that `response` calls for. Nothing if it is no redirect, or leads to another host.
absl::StatusOr<std::optional<HttpGetRequest>> PlanRedirect(const HttpGetRequest& request,
                                                           const ResponseHead& response);

}  // namespace pinnace::kubelet_agent
