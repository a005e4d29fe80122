#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "libs/base/event_loop.h"
#include "libs/client/client.h"
#include "libs/views/resources.h"
#include "pinnace/v1/pod.pb.h"
#include "services/kubelet-agent/runtimes/cri/client/cri.h"

namespace pinnace::kubelet_agent {

class FolderGarbageCollector;

// What is known of a container only when it is about to be created.
struct ContainerLaunch {
  std::string name;
  uint32_t attempt = 0;
  cri::Image image;
  std::string pod_ip;
  std::string host_ip;
  bool cgroup_v2 = false;
};

// Sets up what one pod has on its node besides processes: volumes, a hosts file and logs. It does
// the job of the kubelet's volume manager, and turns the pod's spec into the runtime's configs.
//
// Replies never come from inside a call, and their errors are fit for an event. Destroying a
// PodSetup leaves the pod's files.
class PodSetup {
 public:
  virtual ~PodSetup() = default;

  // Sets up the volumes, without erasing their contents. From then on it keeps the volumes made of
  // ConfigMaps, Secrets and the pod's own fields up to date. A running pod needs this call too.
  virtual Handle Prepare(const v1::Pod& pod, absl::AnyInvocable<void(absl::Status)> on_done) = 0;
  // Takes the latest version of the pod, whose labels or annotations may have changed.
  virtual void Update(const v1::Pod& pod) = 0;

  virtual cri::PodSandboxConfig SandboxConfig(const v1::Pod& pod, uint32_t attempt) const = 0;
  // Prepares a container's mounts, and replies with its config. Prepare() must have succeeded.
  // Fails if, say, a Secret is missing, or the image breaks runAsNonRoot.
  virtual Handle ContainerConfig(const v1::Pod& pod, const ContainerLaunch& launch,
                                 Reply<cri::ContainerConfig> reply) = 0;

  // Returns the termination message of a container that has exited, as valid UTF-8.
  virtual std::string TerminationMessage(const v1::Container& container,
                                         const cri::ContainerStatus& status) const = 0;
  // Removes the logs and other files of one run of a container.
  virtual void RemoveRun(const std::string& container, uint32_t attempt) = 0;
  // Returns the ids that PodSetupManager::MarkInterrupted() has been given for this pod, by this
  // agent or an earlier one.
  virtual std::vector<std::string> Interrupted() const = 0;
};

// Opens the PodSetups of a node's pods, and cleans up after the pods that have left.
class PodSetupManager {
 public:
  virtual ~PodSetupManager() = default;

  // Returns why the pod must not run here, if it asks for a security setting or a volume that is
  // not implemented. The text names the field.
  virtual std::optional<std::string> WhyUnsupported(const v1::Pod& pod) const = 0;

  virtual std::unique_ptr<PodSetup> Open(const v1::Pod& pod) = 0;
  // Returns the uids of the pods that have files on the node.
  virtual std::vector<std::string> List() const = 0;
  // Records that a run or a sandbox is being stopped only because the node is shutting down.
  virtual void MarkInterrupted(const std::string& uid, const std::string& id) = 0;
  // Records that the pod is being deleted, so that its files may go with it.
  virtual void NoteDeletion(const std::string& uid) = 0;
  // Cleans up after a pod that has left the node, once its containers and its PodSetup are gone.
  // This unmounts its volumes, and with them its Secrets. If the pod is known to be deleted, it
  // also begins to erase its files. List() returns the pod for as long as any of its files remain.
  virtual void Release(const std::string& uid) = 0;
};

struct PodSetupOptions {
  std::filesystem::path root_dir = "/var/lib/pinnace";  // Pods' files are in pods/UID.
  std::filesystem::path log_dir = "/var/log/pods";      // Pods' logs are in NS_NAME_UID.
  // The node's allocatable resources, which stand in for a limit that a container lacks.
  Amounts allocatable;
  // The node's own files, for pods that use its DNS or its network.
  std::filesystem::path resolv_conf = "/etc/resolv.conf";
  std::filesystem::path hosts_file = "/etc/hosts";
};

// `client` and `folders` must outlive the result, which must outlive the setups that it opens.
std::unique_ptr<PodSetupManager> NewPodSetupManager(EventLoop& loop, Client& client,
                                                    FolderGarbageCollector& folders,
                                                    PodSetupOptions options);

}  // namespace pinnace::kubelet_agent
