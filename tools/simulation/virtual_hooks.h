#pragma once

#include <map>
#include <string>

#include "libs/base/environment.h"
#include "services/api-server/conversion/hooks.h"
#include "tools/simulation/virtual_webhook.h"

namespace pinnace::simulation {

// The api-server's calls to webhooks, on virtual time. Delays and losses come from the
// environment's seed. A call fails if no webhook has its URL, or if its delay passes its timeout.
class VirtualHooks final : public api_server::Hooks {
 public:
  // `webhooks` must outlive the hooks.
  VirtualHooks(Environment env, const VirtualWebhooks& webhooks) : env_(env), webhooks_(webhooks) {}

  void Post(api_server::HookCall call, Reply<std::string> reply) override;

 private:
  void ReplyAfter(absl::Duration delay, Reply<std::string> reply,
                  absl::StatusOr<std::string> response);

  Environment env_;
  const VirtualWebhooks& webhooks_;
  int last_call_ = 0;
  std::map<int, Timer> replies_;  // The replies that are on their way, by the number of the call.
};

}  // namespace pinnace::simulation
