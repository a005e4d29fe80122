#include "services/kubelet-agent/runtimes/cri/home/pod_home.h"

#include <map>
#include <set>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/base/files.h"
#include "libs/base/log.h"
#include "libs/base/text.h"
#include "services/kubelet-agent/runtimes/cri/home/claim_folders.h"
#include "services/kubelet-agent/runtimes/cri/home/downward_api.h"
#include "services/kubelet-agent/runtimes/cri/home/folder_keeper.h"
#include "services/kubelet-agent/runtimes/cri/home/mirror.h"
#include "services/kubelet-agent/runtimes/cri/home/mounts.h"
#include "services/kubelet-agent/runtimes/cri/home/node_files.h"
#include "services/kubelet-agent/runtimes/cri/home/pod_dns.h"
#include "services/kubelet-agent/runtimes/cri/home/refusals.h"
#include "services/kubelet-agent/runtimes/cri/home/runtime_config.h"
#include "services/kubelet-agent/runtimes/cri/home/termination_message.h"
#include "services/kubelet-agent/runtimes/cri/home/variables.h"

namespace pinnace::kubelet_agent {
namespace {

// As in Kubernetes, a volume that no container mounts is not set up, and so cannot hold a pod back.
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

PodReferences ReadByContainers(const v1::PodSpec& spec) {
  PodReferences references;
  for (const v1::Volume* volume : MountedVolumes(spec)) references.Add(volume->volume_source());
  for (const v1::Container& container : spec.init_containers()) references.Add(container);
  for (const v1::Container& container : spec.containers()) references.Add(container);
  return references;
}

class NodePodHome final : public PodHome {
 public:
  NodePodHome(Executor& executor, Mirrors& mirrors, const HomeOptions& options, const v1::Pod& pod)
      : executor_(executor), options_(options), folder_(options, pod.metadata()), pod_(pod) {
    const std::string& ns = pod.metadata().namespace_();
    for (const PodReference& reference : ReadByContainers(pod.spec())) {
      const auto& mirror = referenced_[reference] = mirrors.Of(*reference.kind, ns, reference.name);
      subscriptions_.push_back(mirror->Subscribe([this] { RefreshSoon(); }));
    }
    for (const v1::Volume* volume : MountedVolumes(pod.spec())) {
      const std::string& claim = volume->volume_source().persistent_volume_claim().claim_name();
      if (!claim.empty()) claims_[claim] = mirrors.Of(kinds::kPersistentVolumeClaim, ns, claim);
    }
    if (!pod.spec().has_enable_service_links() || pod.spec().enable_service_links()) {
      services_ = mirrors.Of(kinds::kService, ns, "");
    }
  }

  Handle Prepare(const v1::Pod& pod, absl::AnyInvocable<void(absl::Status)> on_done) override {
    pod_ = pod;
    std::vector<std::shared_ptr<Mirror>> needed;
    for (const auto& [reference, mirror] : referenced_) needed.push_back(mirror);
    for (const auto& [name, mirror] : claims_) needed.push_back(mirror);
    if (services_) needed.push_back(services_);
    return WhenFilled(executor_, needed,
                      [this, on_done = std::move(on_done)](absl::Status status) mutable {
                        if (status.ok()) status = folder_.Make();
                        if (status.ok()) status = SetUpVolumes();
                        on_done(std::move(status));
                      });
  }

  void Update(const v1::Pod& pod) override {
    const bool relabelled = Encode(Marks(pod)) != Encode(Marks(pod_));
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
    return ReadTerminationMessage(pod_.spec(), container, status,
                                  folder_.LastWords(container.name(), status.metadata().attempt()));
  }

  void RemoveRun(const std::string& container, uint32_t attempt) override {
    folder_.RemoveRun(container, attempt);
  }

  std::vector<std::string> Interrupted() const override { return folder_.Interrupted(); }

 private:
  // All of a pod that a volume can show and that can change.
  static v1::ObjectMeta Marks(const v1::Pod& pod) {
    v1::ObjectMeta marks;
    *marks.mutable_labels() = pod.metadata().labels();
    *marks.mutable_annotations() = pod.metadata().annotations();
    return marks;
  }

  PodInputs InputsOf(const v1::Pod& pod) const {
    PodInputs inputs{.pod = pod, .allocatable = options_.allocatable};
    for (const auto& [reference, mirror] : referenced_) {
      for (const auto& [key, object] : mirror->objects()) inputs.referenced[reference] = object;
    }
    for (const auto& [name, mirror] : claims_) {
      const ObjectPtr& claim = mirror->objects().Find(pod.metadata().namespace_(), name);
      inputs.claims.emplace(name, ClaimFolderFor(options_.root_dir, pod, name, claim));
    }
    return inputs;
  }

  // One that fails keeps the files that it had, and holds up no other.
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
    const std::filesystem::path log = HomeFolder::LogOf(launch.name, launch.attempt);
    config->set_log_path(log.string());

    absl::Status status = MakeFolder(folder_.logs() / log.parent_path(), 0755);
    status.Update(MakeFile(folder_.hosts(), 0644,
                           HostsFileOf(inputs.pod, ReadFile(options_.hosts_file).value_or(""))));
    status.Update(AddMounts(*container, *variables, volumes_, folder_, *config));
    if (!status.ok()) return status;
    return config;
  }

  Executor& executor_;
  const HomeOptions& options_;
  const HomeFolder folder_;
  v1::Pod pod_;
  std::map<PodReference, std::shared_ptr<Mirror>> referenced_;
  std::map<std::string, std::shared_ptr<Mirror>> claims_;  // By name.
  std::shared_ptr<Mirror> services_;  // Null if they are not to give variables.
  std::vector<Handle> subscriptions_;
  NodeVolumes volumes_;
  Timer refresh_;
};

class NodePodHomes final : public PodHomes {
 public:
  NodePodHomes(EventLoop& loop, Client& client, FolderKeeper& folders, HomeOptions options)
      : loop_(loop),
        options_(std::move(options)),
        mirrors_(loop.environment(), client),
        folders_(folders) {}

  std::optional<std::string> WhyRefused(const v1::Pod& pod) const override {
    return WhyPodIsRefused(pod, capabilities_);
  }
  std::unique_ptr<PodHome> Open(const v1::Pod& pod) override {
    return std::make_unique<NodePodHome>(loop_, mirrors_, options_, pod);
  }
  std::vector<std::string> List() const override { return HomeFolder::ListUids(options_); }

  void MarkInterrupted(const std::string& uid, const std::string& id) override {
    const absl::Status status = HomeFolder::MarkInterrupted(options_, uid, id);
    if (!status.ok()) Log(LogLevel::kWarning, status.message());
  }

  void NoteDeletion(const std::string& uid) override { folders_.NoteDeletion(uid); }

  void Release(const std::string& uid) override {
    const auto vacated = HomeFolder::Vacate(options_, uid);
    if (!vacated.ok()) return Log(LogLevel::kWarning, vacated.status().message());
    folders_.ErasePod(uid, *vacated);
  }

 private:
  EventLoop& loop_;
  const HomeOptions options_;
  const Capabilities capabilities_ = BoundingCapabilities();
  Mirrors mirrors_;
  FolderKeeper& folders_;
};

}  // namespace

std::unique_ptr<PodHomes> NewPodHomes(EventLoop& loop, Client& client, FolderKeeper& folders,
                                      HomeOptions options) {
  return std::make_unique<NodePodHomes>(loop, client, folders, std::move(options));
}

}  // namespace pinnace::kubelet_agent
