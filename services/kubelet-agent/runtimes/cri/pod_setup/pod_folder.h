#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "services/kubelet-agent/runtimes/cri/pod_setup/pod_setup.h"

namespace pinnace::kubelet_agent {

// The folder, within the agent's root, that has a folder for each pod.
inline constexpr char kPodsFolder[] = "pods";

// Where one pod's files are:
//
//   ROOT/pods/UID/volumes/VOLUME
//                 subpaths/CONTAINER.N           a bind mount, for the container's Nth volumeMount
//                 last-words/CONTAINER.ATTEMPT   its terminationMessagePath
//                 interrupted/ID                 an empty file for each run and sandbox that was
//                                                stopped because the node shut down
//                 etc-hosts
//   LOGS/NS_NAME_UID/CONTAINER/ATTEMPT.log
class PodFolder {
 public:
  PodFolder(const PodSetupOptions& options, const v1::ObjectMeta& pod);

  // Returns the uids of the pods that have a folder.
  static std::vector<std::string> ListUids(const PodSetupOptions& options);
  // Unmounts a pod's volumes, and returns the folders that are then safe to remove. The folder by
  // which ListUids() finds the pod comes last.
  static absl::StatusOr<std::vector<std::string>> UnmountAll(const PodSetupOptions& options,
                                                             const std::string& uid);
  // Records that the run or sandbox `id` is stopped only because the node is shutting down.
  static absl::Status MarkInterrupted(const PodSetupOptions& options, const std::string& uid,
                                      const std::string& id);

  absl::Status Make() const;
  // Returns the ids that MarkInterrupted() has recorded.
  std::vector<std::string> Interrupted() const;
  // Removes the logs and the termination message of one run.
  void RemoveRun(const std::string& container, uint32_t attempt) const;

  std::filesystem::path Volume(const std::string& name) const;
  std::filesystem::path SubPath(const std::string& container, int mount) const;
  std::filesystem::path TerminationLog(const std::string& container, uint32_t attempt) const;
  std::filesystem::path hosts() const { return root_ / "etc-hosts"; }
  const std::filesystem::path& logs() const { return logs_; }
  // Returns the path of a run's log, relative to logs().
  static std::filesystem::path LogOf(const std::string& container, uint32_t attempt);

 private:
  std::filesystem::path root_;
  std::filesystem::path logs_;
};

}  // namespace pinnace::kubelet_agent
