#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "pinnace/v1/node.pb.h"

namespace pinnace::kubelet_agent {

struct MachineSize {
  int64_t milli_cpu = 0;
  int64_t memory_bytes = 0;
};

// Returns `size`, or less if the cgroup (v1 or v2) that is mounted at `cgroup` allows less. In a
// container, that cgroup is the container's own.
MachineSize WithinCgroup(MachineSize size, const std::filesystem::path& cgroup);

// Returns this machine's capacity, with the disk that holds `root_dir`, and its nodeInfo.
v1::NodeStatus MeasureMachine(const std::filesystem::path& root_dir);

struct KernelFeatures {
  // Whether containers run in cgroup v2, with its memory controller. A machine that has both
  // versions runs them in v1.
  bool cgroup_v2 = false;
  bool app_armor = false;
};
KernelFeatures DetectKernelFeatures();

// Returns the IPv4 address of the interface with the default route or, if there is no such route,
// of the first interface that leads to a network. Returns an empty string if there is none.
std::string MachineAddress();

}  // namespace pinnace::kubelet_agent
