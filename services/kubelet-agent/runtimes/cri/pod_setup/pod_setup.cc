#include "services/kubelet-agent/runtimes/cri/pod_setup/pod_setup.h"

#include <map>
#include <set>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/base/files.h"
#include "libs/base/log.h"
#include "libs/base/text.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/claim_folders.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/folder_garbage_collector.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/mounts.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/node_files.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/object_cache.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/pod_dns.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/runtime_config.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/spec_containers.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/termination_message.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/unsupported_pods.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/variables.h"

namespace pinnace::kubelet_agent {
namespace {

// Returns the volumes that some container mounts. As in Kubernetes, the others are not set up, and
// so cannot hold a pod back.
std::vector<const v1::Volume*> MountedVolumes(const v1::PodSpec& spec) {
  std::set<std::string> names;
  for (const auto* containers : {&spec.init_containers(), &spec.containers()}) {
    for (const v1::Container& container : *containers) {
      for (const v1::VolumeMount& mount : container.volume_mounts()) names.insert(mount.name());
    }
  }
  std::vector<const v1::Volume*> mounted;
  for (const v1::Volume& volume : spec.volumes()) {
    if (names.contains(volume.name())) mounted.push_back(&volume);
  }
  return mounted;
}

// Returns the ConfigMaps and Secrets that the containers read, as files or as variables.
PodReferences ReadByContainers(const v1::PodSpec& spec) {
  PodReferences references;
  for (const v1::Volume* volume : MountedVolumes(spec)) references.Add(volume->volume_source());
  for (const v1::Container& container : spec.init_containers()) references.Add(container);
  for (const v1::Container& container : spec.containers()) references.Add(container);
  return references;
}

class NodePodSetup final : public PodSetup {
 public:
  NodePodSetup(Executor& executor, ObjectCacheManager& caches, const PodSetupOptions& options,
               const v1::Pod& pod)
      : executor_(executor), options_(options), folder_(options, pod.metadata()), pod_(pod) {
    const std::string& ns = pod.metadata().namespace_();
    for (const PodReference& reference : ReadByContainers(pod.spec())) {
      const std::shared_ptr<ObjectCache> cache = caches.Of(*reference.kind, ns, reference.name);
      referenced_[reference] = cache;
      subscriptions_.push_back(cache->Subscribe([this] { RefreshSoon(); }));
    }
    for (const v1::Volume* volume : MountedVolumes(pod.spec())) {
      const std::string& claim = volume->volume_source().persistent_volume_claim().claim_name();
      if (!claim.empty()) claims_[claim] = caches.Of(kinds::kPersistentVolumeClaim, ns, claim);
    }
    if (!pod.spec().has_enable_service_links() || pod.spec().enable_service_links()) {
      services_ = caches.Of(kinds::kService, ns, /*name=*/"");
    }
  }

  Handle Prepare(const v1::Pod& pod, absl::AnyInvocable<void(absl::Status)> on_done) override {
    pod_ = pod;
    std::vector<std::shared_ptr<ObjectCache>> needed;
    for (const auto& [reference, cache] : referenced_) needed.push_back(cache);
    for (const auto& [name, cache] : claims_) needed.push_back(cache);
    if (services_) needed.push_back(services_);
    return WaitForCacheSync(executor_, needed,
                            [this, on_done = std::move(on_done)](absl::Status status) mutable {
                              if (status.ok()) status = folder_.Make();
                              if (status.ok()) status = SetUpVolumes();
                              on_done(std::move(status));
                            });
  }

  void Update(const v1::Pod& pod) override {
    const bool relabelled =
        Encode(LabelsAndAnnotationsOf(pod)) != Encode(LabelsAndAnnotationsOf(pod_));
    pod_ = pod;
    if (relabelled) RefreshSoon();
  }

  cri::PodSandboxConfig SandboxConfig(const v1::Pod& pod, uint32_t attempt) const override {
    cri::PodSandboxConfig config =
        SandboxConfigOf(pod, attempt, ReadFile(options_.resolv_conf).value_or(""));
    config.set_log_directory(folder_.logs().string());
    return config;
  }

  Handle ContainerConfig(const v1::Pod& pod, const ContainerLaunch& launch,
                         Reply<cri::ContainerConfig> reply) override {
    return executor_.RunAfter(absl::ZeroDuration(),
                              [config = Configure(pod, launch),
                               reply = std::move(reply)]() mutable { reply(std::move(config)); });
  }

  std::string TerminationMessage(const v1::Container& container,
                                 const cri::ContainerStatus& status) const override {
    return ReadTerminationMessage(
        pod_.spec(), container, status,
        folder_.TerminationLog(container.name(), status.metadata().attempt()));
  }

  void RemoveRun(const std::string& container, uint32_t attempt) override {
    folder_.RemoveRun(container, attempt);
  }

  std::vector<std::string> Interrupted() const override { return folder_.Interrupted(); }

 private:
  // Returns the only parts of a pod that a volume can show and that can change.
  static v1::ObjectMeta LabelsAndAnnotationsOf(const v1::Pod& pod) {
    v1::ObjectMeta metadata;
    *metadata.mutable_labels() = pod.metadata().labels();
    *metadata.mutable_annotations() = pod.metadata().annotations();
    return metadata;
  }

  PodInputs InputsOf(const v1::Pod& pod) const {
    PodInputs inputs{.pod = pod, .allocatable = options_.allocatable};
    for (const auto& [reference, cache] : referenced_) {
      for (const auto& [key, object] : cache->objects()) inputs.referenced[reference] = object;
    }
    for (const auto& [name, cache] : claims_) {
      const ObjectPtr& claim = cache->objects().Find(pod.metadata().namespace_(), name);
      inputs.claims.emplace(name, ClaimFolderFor(options_.root_dir, pod, name, claim));
    }
    return inputs;
  }

  // Returns the first error. A volume that fails keeps the files that it had, and holds up no
  // other.
  absl::Status SetUpVolumes() {
    const PodInputs inputs = InputsOf(pod_);
    absl::Status status;
    for (const v1::Volume* volume : MountedVolumes(pod_.spec())) {
      const std::string& name = volume->name();
      const auto ready = SetUpVolume(volume->volume_source(), inputs, folder_.Volume(name));
      if (ready.ok()) {
        volumes_[name] = *ready;
        continue;
      }
      status.Update(
          absl::Status(ready.status().code(),
                       absl::StrCat("MountVolume.SetUp failed for volume ", QuotedExcerpt(name),
                                    ": ", ready.status().message())));
    }
    return status;
  }

  void RefreshSoon() {
    if (volumes_.empty()) return;
    refresh_ = executor_.RunAfter(absl::ZeroDuration(), [this] {
      if (const absl::Status status = SetUpVolumes(); !status.ok()) {
        Log(LogLevel::kWarning, "pod ", pod_.metadata().name(), ": ", status.message());
      }
    });
  }

  absl::StatusOr<cri::ContainerConfig> Configure(const v1::Pod& pod,
                                                 const ContainerLaunch& launch) const {
    const v1::Container* container = ContainerNamed(pod.spec(), launch.name);
    if (container == nullptr) return absl::NotFoundError("the pod has no container " + launch.name);
    PodInputs inputs = InputsOf(pod);
    inputs.pod.mutable_status()->set_pod_ip(launch.pod_ip);
    inputs.pod.mutable_status()->set_host_ip(launch.host_ip);
    if (services_) {
      for (const auto& [key, service] : services_->objects()) inputs.services.push_back(service);
    }

    const absl::StatusOr<KeyValues> variables = VariablesOf(*container, inputs);
    if (!variables.ok()) return variables.status();
    auto config = ContainerConfigOf(*container, launch, inputs, *variables);
    if (!config.ok()) return config;
    const std::filesystem::path log = PodFolder::LogOf(launch.name, launch.attempt);
    config->set_log_path(log.string());

    absl::Status status = MakeFolder(folder_.logs() / log.parent_path(), 0755);
    status.Update(MakeFile(folder_.hosts(), 0644,
                           HostsFileOf(inputs.pod, ReadFile(options_.hosts_file).value_or(""))));
    status.Update(AddMounts(*container, *variables, volumes_, folder_, *config));
    if (!status.ok()) return status;
    return config;
  }

  Executor& executor_;
  const PodSetupOptions& options_;
  const PodFolder folder_;
  v1::Pod pod_;
  std::map<PodReference, std::shared_ptr<ObjectCache>> referenced_;
  std::map<std::string, std::shared_ptr<ObjectCache>> claims_;  // By name.
  std::shared_ptr<ObjectCache> services_;  // Null if enableServiceLinks is false.
  std::vector<Handle> subscriptions_;
  NodeVolumes volumes_;
  Timer refresh_;
};

class NodePodSetupManager final : public PodSetupManager {
 public:
  NodePodSetupManager(EventLoop& loop, Client& client, FolderGarbageCollector& folders,
                      PodSetupOptions options)
      : loop_(loop),
        options_(std::move(options)),
        caches_(loop.environment(), client),
        folders_(folders) {}

  std::optional<std::string> WhyUnsupported(const v1::Pod& pod) const override {
    return WhyPodIsUnsupported(pod, capabilities_);
  }
  std::unique_ptr<PodSetup> Open(const v1::Pod& pod) override {
    return std::make_unique<NodePodSetup>(loop_, caches_, options_, pod);
  }
  std::vector<std::string> List() const override { return PodFolder::ListUids(options_); }

  void MarkInterrupted(const std::string& uid, const std::string& id) override {
    const absl::Status status = PodFolder::MarkInterrupted(options_, uid, id);
    if (!status.ok()) Log(LogLevel::kWarning, status.message());
  }

  void NoteDeletion(const std::string& uid) override { folders_.NoteDeletion(uid); }

  void Release(const std::string& uid) override {
    const auto vacated = PodFolder::UnmountAll(options_, uid);
    if (!vacated.ok()) {
      Log(LogLevel::kWarning, vacated.status().message());
      return;
    }
    folders_.ErasePod(uid, *vacated);
  }

 private:
  EventLoop& loop_;
  const PodSetupOptions options_;
  const Capabilities capabilities_ = BoundingCapabilities();
  ObjectCacheManager caches_;
  FolderGarbageCollector& folders_;
};

}  // namespace

std::unique_ptr<PodSetupManager> NewPodSetupManager(EventLoop& loop, Client& client,
                                                    FolderGarbageCollector& folders,
                                                    PodSetupOptions options) {
  return std::make_unique<NodePodSetupManager>(loop, client, folders, std::move(options));
}

}  // namespace pinnace::kubelet_agent
