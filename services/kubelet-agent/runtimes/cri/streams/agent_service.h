#pragma once

#include <memory>
#include <string>

#include "libs/base/event_loop.h"
#include "libs/client/client.h"
#include "libs/rpc/server.h"
#include "services/kubelet-agent/runtimes/cri/client/cri.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/folder_garbage_collector.h"
#include "services/kubelet-agent/runtimes/cri/streams/fault_confirmer.h"

namespace pinnace::kubelet_agent {

// Serves pinnace.v1.Agent for the pods of a real node, to the api-server alone, and rotates their
// logs. It must last as long as the loop runs.
class AgentService {
 public:
  // Adds its methods to `server`, which has not started. The work is done on `loop`. `socket` is
  // containerd's, for running commands and loading images.
  AgentService(Server& server, EventLoop& loop, Client& client, Cri& cri,
               FolderGarbageCollector& folders, const std::string& socket,
               FaultConfirmer confirm_fault);
  ~AgentService();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace pinnace::kubelet_agent
