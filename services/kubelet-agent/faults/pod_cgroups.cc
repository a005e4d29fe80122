#include "services/kubelet-agent/faults/pod_cgroups.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <utility>
#include <vector>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "libs/base/files.h"
#include "services/kubelet-agent/runtimes/cri/cgroup_driver.h"

namespace pinnace::kubelet_agent {
namespace {

namespace fs = std::filesystem;

// The kernel removes a cgroup's files a moment before its folder, and then says ENOENT or ENODEV.
absl::Status IgnoreRemoval(const absl::Status& status) {
  return absl::IsNotFound(status) ? absl::OkStatus() : status;
}

// Writes a cgroup's control file in place. WriteFile() renames a new file into place, which a
// cgroup does not allow.
absl::Status WriteControl(const fs::path& path, absl::string_view value) {
  const std::string failure = "cannot write " + path.string();
  const int fd = open(path.c_str(), O_WRONLY | O_TRUNC | O_CLOEXEC);
  if (fd < 0) return absl::ErrnoToStatus(errno, failure);
  const absl::Cleanup closer = [fd] { close(fd); };
  if (write(fd, value.data(), value.size()) < 0) return absl::ErrnoToStatus(errno, failure);
  return absl::OkStatus();
}

// Returns the cgroups directly below `folder`. A cgroup that does not exist has none.
absl::StatusOr<std::vector<fs::path>> CgroupsBelow(const fs::path& folder) {
  std::vector<fs::path> below;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    std::error_code removed_meanwhile;
    if (entry->is_directory(removed_meanwhile)) below.push_back(entry->path());
  }
  const absl::Status listed =
      IgnoreRemoval(absl::ErrnoToStatus(error.value(), "cannot list " + folder.string()));
  if (!listed.ok()) return listed;
  return below;
}

// Adds the processes of a cgroup and of those below it, which a privileged container may have made.
absl::Status AddProcesses(const fs::path& folder, std::vector<pid_t>& processes) {
  const absl::StatusOr<std::string> listed = ReadFile(folder / "cgroup.procs");
  // A threaded cgroup refuses the read, as its processes are listed by a cgroup above it.
  if (absl::IsUnimplemented(listed.status())) return absl::OkStatus();
  if (!listed.ok()) return IgnoreRemoval(listed.status());
  for (const absl::string_view line : absl::StrSplit(*listed, '\n')) {
    // A process outside the agent's PID namespace is listed as 0, which kill() takes for a group.
    pid_t process = 0;
    if (absl::SimpleAtoi(line, &process) && process > 0) processes.push_back(process);
  }
  const absl::StatusOr<std::vector<fs::path>> below = CgroupsBelow(folder);
  if (!below.ok()) return below.status();
  absl::Status outcome;
  for (const fs::path& child : *below) outcome.Update(AddProcesses(child, processes));
  return outcome;
}

// A cgroup is named ID under the cgroupfs driver, and cri-containerd-ID.scope under systemd.
std::string ContainerIdOf(const fs::path& folder) {
  const std::string name = folder.filename();
  return std::string(absl::StripSuffix(absl::StripPrefix(name, "cri-containerd-"), ".scope"));
}

}  // namespace

// A machine that has both versions runs containers in v1, and mounts v2 further down.
PodCgroups::PodCgroups(const fs::path& mount)
    : cgroup_v2_(ReadFile(mount / "cgroup.controllers").ok()),
      hierarchy_(cgroup_v2_ ? mount : mount / "freezer") {}

absl::StatusOr<CgroupsById> PodCgroups::List() const {
  CgroupsById cgroups;
  for (const fs::path parent : {kCgroupfsPodsParent, kSystemdPodsParent}) {
    const absl::StatusOr<std::vector<fs::path>> folders =
        CgroupsBelow(hierarchy_ / parent.relative_path());
    if (!folders.ok()) return folders.status();
    for (const fs::path& folder : *folders) {
      absl::StatusOr<Cgroup> cgroup = Read(folder);
      if (cgroup.ok()) {
        cgroups[ContainerIdOf(folder)] = *std::move(cgroup);
      } else if (!IgnoreRemoval(cgroup.status()).ok()) {
        return cgroup.status();
      }
    }
  }
  return cgroups;
}

absl::Status PodCgroups::Freeze(const Cgroup& cgroup) const {
  return SetFrozen(cgroup, /*frozen=*/true);
}

absl::Status PodCgroups::Thaw(const Cgroup& cgroup) const {
  return SetFrozen(cgroup, /*frozen=*/false);
}

absl::Status PodCgroups::ThawAll() const {
  const absl::StatusOr<CgroupsById> cgroups = List();
  if (!cgroups.ok()) return cgroups.status();
  absl::Status outcome;
  for (const auto& [id, cgroup] : *cgroups) {
    if (cgroup.freezer != Cgroup::Freezer::kThawed) outcome.Update(Thaw(cgroup));
  }
  return outcome;
}

absl::Status PodCgroups::Kill(const Cgroup& cgroup) const {
  absl::Status outcome = Freeze(cgroup);
  std::vector<pid_t> processes;
  outcome.Update(AddProcesses(cgroup.folder, processes));
  for (const pid_t process : processes) {
    const bool signalled = kill(process, SIGKILL) == 0;
    const int cause = errno;
    if (signalled || cause == ESRCH) continue;
    outcome.Update(absl::ErrnoToStatus(cause, absl::StrCat("cannot kill process ", process)));
  }
  // Under cgroup v1, a frozen process dies only when it is thawed.
  outcome.Update(Thaw(cgroup));
  return outcome;
}

absl::StatusOr<Cgroup> PodCgroups::Read(const fs::path& folder) const {
  const absl::StatusOr<Cgroup::Freezer> freezer = ReadFreezer(folder);
  if (!freezer.ok()) return freezer.status();
  std::vector<pid_t> processes;
  const absl::Status listed = AddProcesses(folder, processes);
  if (!listed.ok()) return listed;
  return Cgroup{.folder = folder, .freezer = *freezer, .has_processes = !processes.empty()};
}

absl::StatusOr<Cgroup::Freezer> PodCgroups::ReadFreezer(const fs::path& folder) const {
  using Freezer = Cgroup::Freezer;
  if (!cgroup_v2_) {
    const absl::StatusOr<std::string> state = ReadFile(folder / "freezer.state");
    if (!state.ok()) return state.status();
    if (absl::StartsWith(*state, "THAWED")) return Freezer::kThawed;
    return absl::StartsWith(*state, "FROZEN") ? Freezer::kFrozen : Freezer::kFreezing;
  }
  const absl::StatusOr<std::string> asked = ReadFile(folder / "cgroup.freeze");
  if (!asked.ok()) return asked.status();
  if (absl::StartsWith(*asked, "0")) return Freezer::kThawed;
  const absl::StatusOr<std::string> events = ReadFile(folder / "cgroup.events");
  if (!events.ok()) return events.status();
  return absl::StrContains(*events, "frozen 1") ? Freezer::kFrozen : Freezer::kFreezing;
}

absl::Status PodCgroups::SetFrozen(const Cgroup& cgroup, bool frozen) const {
  if (cgroup_v2_) {
    return IgnoreRemoval(WriteControl(cgroup.folder / "cgroup.freeze", frozen ? "1" : "0"));
  }
  return IgnoreRemoval(WriteControl(cgroup.folder / "freezer.state", frozen ? "FROZEN" : "THAWED"));
}

}  // namespace pinnace::kubelet_agent
