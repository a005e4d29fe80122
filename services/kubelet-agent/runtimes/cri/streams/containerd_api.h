#pragma once

#include <string>

#include <absl/strings/string_view.h>
#include <absl/time/time.h>

#include "libs/base/executor.h"
#include "libs/client/client.h"
#include "libs/rpc/channel.h"

namespace pinnace::kubelet_agent {

// containerd's own services, for what CRI cannot do.
class ContainerdApi {
 public:
  // Where containerd keeps the containers and images of CRI.
  static constexpr char kNamespace[] = "k8s.io";

  ContainerdApi(Executor& executor, const std::string& socket);

  const std::string& socket() const { return socket_; }

  // `method` is as in "tasks.v1.Tasks/Start". `reply` runs on the executor, and cannot be dropped.
  void Call(absl::string_view method, const Message& request, Reply<std::string> reply,
            absl::Duration timeout = absl::Minutes(2));

 private:
  Executor& executor_;
  const std::string socket_;
  Channel channel_;
};

}  // namespace pinnace::kubelet_agent
