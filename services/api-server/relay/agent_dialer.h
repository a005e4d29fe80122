#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include <absl/container/btree_map.h>

#include "libs/rpc/channel.h"
#include "services/api-server/relay/agent_relay.h"

namespace pinnace::api_server {

// A call to an agent that has been authorised, and all that is needed to make it.
struct AgentCallPlan {
  std::string node;
  std::string address;  // The agent's IP:PORT.
  std::string method;
  std::string first_request;
  bool more_requests = true;  // Whether the caller may send requests after the first.
};

// Makes calls to agents, as the api-server. The calls to one node share a connection, which closes
// with the last of them. The dialer is thread-safe, and a call may outlive it.
class AgentDialer {
 public:
  explicit AgentDialer(const Credentials& credentials);

  // Makes the call, and runs `reply` once the agent has accepted it or it has failed. Call this on
  // `executor`, where `reply` runs too.
  void Dial(AgentCallPlan plan, Executor& executor, AgentRelay::OnOpen reply);

 private:
  std::shared_ptr<Channel> ChannelFor(const AgentCallPlan& plan);

  const Credentials credentials_;
  std::mutex mutex_;  // Guards `channels_`.
  // The open channels, by node and address. The calls own them.
  absl::btree_map<std::pair<std::string, std::string>, std::weak_ptr<Channel>> channels_;
};

}  // namespace pinnace::api_server
