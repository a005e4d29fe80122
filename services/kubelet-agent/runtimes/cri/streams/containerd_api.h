#pragma once

#include <string>

#include <absl/strings/string_view.h>
#include <absl/time/time.h>

#include "libs/base/executor.h"
#include "libs/client/client.h"
#include "libs/rpc/channel.h"

namespace pinnace::kubelet_agent {

// A client for containerd's own services, which do what CRI cannot.
class ContainerdApi {
 public:
  // Where containerd keeps the containers and images of CRI.
  static constexpr char kNamespace[] = "k8s.io";

  ContainerdApi(Executor& executor, const std::string& socket);

  const std::string& socket() const { return socket_; }

  // Calls a method such as "tasks.v1.Tasks/Start". `reply` runs on the executor, and cannot be
  // cancelled.
  void Call(absl::string_view method, const Message& request, Reply<std::string> reply,
            absl::Duration timeout = absl::Minutes(2));

 private:
  Executor& executor_;
  const std::string socket_;
  Channel channel_;
};

}  // namespace pinnace::kubelet_agent
