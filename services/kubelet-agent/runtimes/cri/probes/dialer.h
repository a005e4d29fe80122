#pragma once

#include <memory>

#include <absl/functional/any_invocable.h>
#include <absl/status/status.h>

#include "libs/base/event_loop.h"
#include "libs/client/client.h"
#include "services/kubelet-agent/runtimes/cri/probes/http_request.h"

namespace pinnace {

// Makes one connection for each call. It sets no deadline: dropping the handle hangs up. Replies
// never come from inside a call.
class Dialer {
 public:
  explicit Dialer(EventLoop& loop);
  ~Dialer();

  // Connects, and hangs up at once.
  Handle Connect(HostAndPort server, absl::AnyInvocable<void(absl::Status)> on_done);
  // Reads the header and at most 10 KiB of the body. Any certificate will do.
  Handle Get(HttpGetRequest request, Reply<HttpGetResponse> reply);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace pinnace
