#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "libs/base/address.h"
#include "pinnace/v1/container.pb.h"
#include "services/kubelet-agent/runtimes/cri/probes/response_head.h"

// What an httpGet action sends, and where redirects may take it.
namespace pinnace::kubelet_agent {

// Returns where an action connects: to `host`, or to the pod if that is empty, and to a port that
// may be one of `container`'s by name.
absl::StatusOr<TcpAddress> ResolveHostPort(const std::string& host, const v1::IntOrString& port,
                                           const v1::Container& container,
                                           const std::string& pod_ip);

struct HttpGetRequest {
  struct Header {
    std::string name;
    std::string value;
  };

  bool tls = false;
  TcpAddress server;
  std::string target;       // The path and query, escaped.
  std::string host_header;  // Empty for the server's own name.
  std::vector<Header> headers;

  std::string Url() const;
  std::string Serialize() const;
};

// Returns the request for an action. User-Agent is "PRODUCT/1.34" and Accept is "*/*", unless the
// action sets them. An empty value leaves either out. Fails for a value that would break out of its
// header.
absl::StatusOr<HttpGetRequest> PlanHttpGet(const v1::HTTPGetAction& action, TcpAddress server,
                                           absl::string_view product);

// Returns the same request without TLS, and so without its Authorization header.
HttpGetRequest WithoutTls(HttpGetRequest request);

// Returns the request that `response` calls for, or nothing if it is not a redirect or leads to
// another host.
absl::StatusOr<std::optional<HttpGetRequest>> PlanRedirect(const HttpGetRequest& request,
                                                           const ResponseHead& response);

}  // namespace pinnace::kubelet_agent
