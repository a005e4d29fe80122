#pragma once

#include <optional>
#include <string>

#include "libs/rpc/channel.h"
#include "services/api-server/registry/registry.h"

namespace pinnace::api_server {

// Relays Explain, for an administrator, to the address on the scheduler's Lease. Destroy it only
// when neither executor will run its tasks.
class SchedulerRelay {
 public:
  // The connection is made and used on `worker`.
  SchedulerRelay(Executor& core, Registry& registry, Executor& worker,
                 const Credentials& credentials);

  // Takes an ExplainRequest and gives an ExplainResponse, as bytes. Any thread may call it, and
  // `reply` runs on any.
  void Explain(const Identity& caller, std::string request, Reply<std::string> reply);

 private:
  void Forward(const std::string& address, std::string request, Reply<std::string> reply);

  Executor& core_;
  Registry& registry_;
  Executor& worker_;
  const Credentials credentials_;
  std::string address_;
  std::optional<Channel> channel_;
};

}  // namespace pinnace::api_server
