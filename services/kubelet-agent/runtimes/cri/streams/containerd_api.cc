#include "services/kubelet-agent/runtimes/cri/streams/containerd_api.h"

#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

namespace pinnace::kubelet_agent {

ContainerdApi::ContainerdApi(Executor& executor, const std::string& socket)
    : executor_(executor),
      socket_(socket),
      channel_({.address = "unix:" + socket, .headers = {{"containerd-namespace", kNamespace}}}) {}

void ContainerdApi::Call(absl::string_view method, const Message& request, Reply<std::string> reply,
                         absl::Duration timeout) {
  auto on_reply = [this, reply = std::move(reply)](absl::StatusOr<std::string> response) mutable {
    if (!response.ok()) {
      const absl::string_view why = response.status().message();
      response = absl::InternalError(absl::StripPrefix(why, absl::StrCat("unix:", socket_, ": ")));
    }
    executor_.Post([reply = std::move(reply), response = std::move(response)]() mutable {
      reply(std::move(response));
    });
  };
  channel_.Call(absl::StrCat("/containerd.services.", method), request.SerializeAsString(),
                std::move(on_reply), timeout);
}

}  // namespace pinnace::kubelet_agent
