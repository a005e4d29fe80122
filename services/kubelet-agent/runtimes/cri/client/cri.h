#pragma once

#include <memory>
#include <string>
#include <utility>

#include <absl/time/time.h>

#include "libs/base/executor.h"
#include "libs/client/client.h"
#include "runtime/v1/api.pb.h"

namespace pinnace::kubelet_agent {

namespace cri = ::runtime::v1;

// The labels by which sandboxes and containers are found again. They are the kubelet's, so crictl
// and log collectors understand them.
inline constexpr char kPodUidLabel[] = "io.kubernetes.pod.uid";
inline constexpr char kPodNameLabel[] = "io.kubernetes.pod.name";
inline constexpr char kPodNamespaceLabel[] = "io.kubernetes.pod.namespace";
inline constexpr char kContainerNameLabel[] = "io.kubernetes.container.name";

// The prefix of a container's id in a pod's status.
inline constexpr char kContainerIdPrefix[] = "containerd://";

// The container runtime. A request's type says which method it is for.
//
//   call_ = cri.Call<cri::StartContainerResponse>(request, [](auto response) { ... });
//
// The reply comes as a task on the caller's executor. Dropping the handle drops the reply, but the
// runtime may still do what was asked.
class Cri {
 public:
  virtual ~Cri() = default;

  template <typename Response>
  Handle Call(const Message& request, Reply<Response> reply,
              absl::Duration timeout = absl::Minutes(2)) {
    return Send(request, timeout,
                [reply = std::move(reply)](absl::StatusOr<std::string> bytes) mutable {
                  if (!bytes.ok()) {
                    reply(bytes.status());
                    return;
                  }
                  Response response;
                  if (!response.ParseFromString(*bytes)) {
                    reply(absl::InternalError("the container runtime's reply cannot be read"));
                    return;
                  }
                  reply(std::move(response));
                });
  }

 protected:
  virtual Handle Send(const Message& request, absl::Duration timeout, Reply<std::string> reply) = 0;
};

// Returns a client for the runtime that listens on `socket`, which need not exist yet.
std::unique_ptr<Cri> ConnectToCri(Executor& executor, const std::string& socket);

}  // namespace pinnace::kubelet_agent
