#pragma once

#include <memory>
#include <string>

#include <absl/status/statusor.h>

#include "libs/base/environment.h"
#include "libs/pki/credentials.h"
#include "services/api-server/registry/registry.h"
#include "services/api-server/relay/agent_relay.h"

namespace pinnace::api_server {

// Serves a registry as pinnace.v1.Cluster and a relay as pinnace.v1.Agent. It also serves faults,
// snapshots, certificates, the scheduler's Explain, health and reflection.
//
// A call crosses up to three threads:
//
//   server   decodes and encodes protobuf
//   worker   reads and writes JSON and YAML, follows waits and explains, which can take long
//   core     does nothing but call the registry
//
// Calls that are relayed to agents have a thread of their own, so that a keystroke never waits for
// a manifest. So have the CEL rules that an Apply tries out, so that a costly one delays no JSON.
//
// Make a GrpcFront on the thread of `core`, and destroy it only when `core` will run no more tasks.
class GrpcFront {
 public:
  GrpcFront(Environment core, Registry& registry, AgentRelay& relay,
            const Credentials& credentials);
  ~GrpcFront();

  // Listens at HOST:PORT and returns the port, which the system picks if it is 0.
  absl::StatusOr<int> Start(const std::string& address);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace pinnace::api_server
