#include "tools/simulation/virtual_hooks.h"

#include <utility>

namespace pinnace::simulation {

void VirtualHooks::Post(api_server::HookCall call, Reply<std::string> reply) {
  const auto found = webhooks_.find(call.target.url);
  if (found == webhooks_.end()) {
    ReplyAfter(absl::ZeroDuration(), std::move(reply),
               absl::UnavailableError("a virtual cluster has no such webhook"));
    return;
  }
  const VirtualWebhook& webhook = found->second;
  const absl::Duration delay = webhook.max_delay * env_.random.Fraction();
  if (delay > call.timeout) {
    ReplyAfter(call.timeout, std::move(reply),
               absl::DeadlineExceededError("the webhook did not answer"));
  } else if (env_.random.Fraction() < webhook.loss) {
    ReplyAfter(delay, std::move(reply),
               absl::UnavailableError("the connection to the webhook broke"));
  } else {
    ReplyAfter(delay, std::move(reply), webhook.serve(call.body));
  }
}

void VirtualHooks::ReplyAfter(absl::Duration delay, Reply<std::string> reply,
                              absl::StatusOr<std::string> response) {
  const int call = ++last_call_;
  replies_[call] = env_.executor.RunAfter(
      delay, [this, call, reply = std::move(reply), response = std::move(response)]() mutable {
        const auto timer = replies_.extract(call);
        reply(std::move(response));
      });
}

}  // namespace pinnace::simulation
