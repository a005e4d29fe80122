#pragma once

#include <memory>

#include <absl/functional/any_invocable.h>
#include <absl/status/status.h>

#include "libs/base/event_loop.h"
#include "libs/client/client.h"
#include "services/kubelet-agent/runtimes/cri/probes/http_request.h"

namespace pinnace::kubelet_agent {

// Makes one connection for each call. It sets no deadline: dropping the handle hangs up. Replies
// never come from inside a call.
class Dialer {
 public:
  using OnDone = absl::AnyInvocable<void(absl::Status)>;

  explicit Dialer(EventLoop& loop);
  ~Dialer();

  // Connects, and hangs up at once.
  Handle Connect(TcpAddress server, OnDone on_done);
  // Replies with the response's head and then, unless that failed, with whether the first 10 KiB of
  // its body could be read. Any certificate will do. FailedPrecondition means that the server has
  // no TLS.
  Handle Get(HttpGetRequest request, Reply<ResponseHead> on_head, OnDone on_body);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace pinnace::kubelet_agent
