#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "services/kubelet-agent/runtimes/cri/client/cri.h"

namespace pinnace::kubelet_agent {

// Annotations on each container, which tell a restarted agent what the previous one knew. A change
// of meaning needs a new key.
//
// The image as the spec named it.
inline constexpr char kSpecImageAnnotation[] = "v1.agent.pinnace/image";
// The restarts in a row that came before this run, from which its back-off follows.
inline constexpr char kStreakAnnotation[] = "v1.agent.pinnace/restart-streak";

struct Sandbox {
  std::string id;
  uint32_t attempt = 0;
  bool ready = false;
  std::string ip;
};

// One run of a container. Each restart is a new container to the runtime, with a new id.
struct ContainerRun {
  std::string sandbox_id;
  cri::ContainerStatus status;

  const std::string& id() const { return status.id(); }
  const std::string& name() const { return status.metadata().name(); }
  uint32_t attempt() const { return status.metadata().attempt(); }
  // Whether the run may still have processes. That includes a run whose state is unknown.
  bool alive() const {
    return status.state() == cri::CONTAINER_RUNNING || status.state() == cri::CONTAINER_UNKNOWN;
  }
};

// What the container runtime has of one pod. Both lists have the highest attempt first.
struct RuntimePod {
  std::vector<Sandbox> sandboxes;
  std::vector<ContainerRun> runs;
};

}  // namespace pinnace::kubelet_agent
