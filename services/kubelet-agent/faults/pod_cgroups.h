#pragma once

#include <filesystem>
#include <string>

#include <absl/container/btree_map.h>
#include <absl/status/statusor.h>

namespace pinnace::kubelet_agent {

// What the kernel shows of the cgroup of one container or sandbox.
struct Cgroup {
  enum class Freezer { kThawed, kFreezing, kFrozen };

  std::filesystem::path folder;
  Freezer freezer = Freezer::kThawed;
  bool has_processes = false;  // Includes the processes of the cgroups below this one.
};

// Cgroups by the id of their container or sandbox.
using CgroupsById = absl::btree_map<std::string, Cgroup>;

// Freezes, thaws and kills the containers of pods through their cgroups, under either cgroup
// driver.
//
// A freeze may catch a command that is just being started in the container, such as an exec probe.
// The pod's shim then waits for that command, and answers no call until the thaw. So containerd's
// Pause, Resume and Kill cannot be used: they go through that shim, and the thaw would never come.
//
// A container may exit at any moment, so a cgroup that has been removed is not an error.
class PodCgroups {
 public:
  // `mount` is /sys/fs/cgroup, except in tests.
  explicit PodCgroups(const std::filesystem::path& mount);

  bool is_v2() const { return cgroup_v2_; }

  absl::StatusOr<CgroupsById> List() const;

  // Begins to freeze the cgroup. A later listing shows when the freeze is complete.
  absl::Status Freeze(const Cgroup& cgroup) const;
  absl::Status Thaw(const Cgroup& cgroup) const;
  absl::Status ThawAll() const;
  // Sends SIGKILL to the cgroup's processes while they are frozen, so that none sees another die.
  absl::Status Kill(const Cgroup& cgroup) const;

 private:
  absl::StatusOr<Cgroup> Read(const std::filesystem::path& folder) const;
  absl::StatusOr<Cgroup::Freezer> ReadFreezer(const std::filesystem::path& folder) const;
  absl::Status SetFrozen(const Cgroup& cgroup, bool frozen) const;

  const bool cgroup_v2_;
  const std::filesystem::path hierarchy_;  // The root of the tree that has the freezer.
};

}  // namespace pinnace::kubelet_agent
