// The order in which a call's arguments are evaluated depends on the compiler. So that a seed
// replays the same everywhere, no call in this file has two arguments that make random draws.

#include "tests/torture/random_writes.h"

#include <cstdint>
#include <iterator>
#include <string>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/substitute.h>

#include "libs/kinds/manifests/manifest.h"
#include "libs/object/well_known.h"
#include "libs/views/scale.h"
#include "tests/torture/weighted.h"

namespace pinnace::torture {
namespace {

enum class UserAction {
  kCreateConfigMap,
  kCreateBarePod,
  kRemovePod,  // While there are no pods, a workload is written instead.
  kWriteWorkload,
  kWriteInTransientNamespace,
};
constexpr Weighted<UserAction> kUserActions[] = {
    {.outcome = UserAction::kCreateConfigMap, .weight = 1},
    {.outcome = UserAction::kCreateBarePod, .weight = 1},
    {.outcome = UserAction::kRemovePod, .weight = 1},
    {.outcome = UserAction::kWriteWorkload, .weight = 7},
    {.outcome = UserAction::kWriteInTransientNamespace, .weight = 4},
};

enum class WorkloadChange {
  kScale,  // A workload that cannot be scaled gets a new pod template instead.
  kChangeTemplate,
  kDelete,
};
constexpr Weighted<WorkloadChange> kWorkloadChanges[] = {
    {.outcome = WorkloadChange::kScale, .weight = 6},
    {.outcome = WorkloadChange::kChangeTemplate, .weight = 3},
    {.outcome = WorkloadChange::kDelete, .weight = 1},
};

struct WorkloadShape {
  const Kind* kind = nullptr;
  // Whether a host port or anti-affinity keeps the workload's pods on different nodes.
  bool one_pod_per_node = false;
};
// A namespace has at most one workload of each shape.
constexpr WorkloadShape kWorkloadShapes[] = {
    {.kind = &kinds::kReplicaSet},  {.kind = &kinds::kReplicaSet, .one_pod_per_node = true},
    {.kind = &kinds::kDeployment},  {.kind = &kinds::kDeployment, .one_pod_per_node = true},
    {.kind = &kinds::kStatefulSet}, {.kind = &kinds::kStatefulSet, .one_pod_per_node = true},
    {.kind = &kinds::kDaemonSet},   {.kind = &kinds::kJob},
};

constexpr int kMaxWorkloadReplicas = 8;
constexpr int kConfigMapNameCount = 1000;
constexpr int kBarePodNameCount = 10;
// There are few versions of a pod template, so that some changes are rollbacks or change nothing.
constexpr int kTemplateVersionCount = 3;

// A namespace, name and shape that a workload may have. The workload need not exist.
struct Slot {
  const Kind& kind() const { return *kWorkloadShapes[number].kind; }
  bool one_pod_per_node() const { return kWorkloadShapes[number].one_pod_per_node; }
  bool is_transient() const { return ns == kTransientNamespace; }
  std::string name() const { return absl::StrCat(is_transient() ? "p" : "w", number); }
  ObjectKey key() const { return {ns, name()}; }
  // No two slots have the same host port.
  int host_port() const { return (is_transient() ? 9000 : 8000) + static_cast<int>(number); }

  std::string ns;
  uint64_t number = 0;  // An index into kWorkloadShapes.
};

Slot RandomSlot(std::string ns, Random& random) {
  return {.ns = std::move(ns), .number = random.Below(std::size(kWorkloadShapes))};
}

int RandomReplicas(const Slot& slot, Random& random) {
  const int max_replicas = slot.one_pod_per_node() ? kMinNodes : kMaxWorkloadReplicas;
  return static_cast<int>(random.Below(max_replicas + 1));
}

// Returns the pod spec of the slot's workload, as YAML in flow style.
std::string RandomPodSpec(const Slot& slot, Random& random) {
  std::string spec;
  std::string container;
  if (&slot.kind() == &kinds::kJob) {
    spec = "restartPolicy: Never,";
  } else if (&slot.kind() == &kinds::kDaemonSet) {
    // A DaemonSet's pod requests nothing, as it has no other node to go to.
  } else if (!slot.one_pod_per_node()) {
    const uint64_t millicores = 300 * (1 + random.Below(4));
    container = absl::Substitute("resources: {requests: {cpu: $0m}},", millicores);
    if (random.Below(3) == 0) spec += "nodeSelector: {disk: ssd},";
    if (random.Below(3) == 0) spec += "priorityClassName: system-cluster-critical,";
  } else if (random.Below(2) == 0) {
    container = absl::Substitute("ports: [{containerPort: 80, hostPort: $0}],", slot.host_port());
  } else {
    spec = absl::Substitute(
        R"(affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution:
        [{topologyKey: $0, labelSelector: {matchLabels: {app: $1}}}]}},)",
        kHostnameLabel, slot.name());
  }
  return absl::Substitute("{$0 containers: [{$1 name: app, image: app}]}", spec, container);
}

Write CreateWorkload(const Slot& slot, Random& random) {
  const Kind& kind = slot.kind();
  const bool is_job = &kind == &kinds::kJob;
  std::string spec = is_job ? "completions: 4, parallelism: 2, backoffLimit: 1000,"
                            : absl::Substitute("selector: {matchLabels: {app: $0}},", slot.name());
  if (IsScalable(kind)) absl::StrAppend(&spec, " replicas: ", RandomReplicas(slot, random), ",");
  if (&kind == &kinds::kStatefulSet && random.Below(2) == 0) {
    spec += " podManagementPolicy: Parallel,";
  }

  const uint64_t start_delay_ms = 200 * random.Below(3);
  std::string pod_annotations = absl::StrCat(kStartDelayAnnotation, ": ", start_delay_ms, "ms, ");
  if (is_job) absl::StrAppend(&pod_annotations, kRunForAnnotation, ": 1s");
  const std::string pod_spec = RandomPodSpec(slot, random);

  constexpr char kManifest[] = R"(
apiVersion: <api_version>
kind: <kind>
metadata: {name: <name>, namespace: <namespace>}
spec: {<spec> template: {spec: <pod_spec>,
  metadata: {labels: {app: <name>}, annotations: {<pod_annotations>}}}})";
  return CreateFrom(absl::StrReplaceAll(kManifest, {{"<api_version>", kind.ApiVersion()},
                                                    {"<kind>", kind.name},
                                                    {"<name>", slot.name()},
                                                    {"<namespace>", slot.ns},
                                                    {"<spec>", spec},
                                                    {"<pod_spec>", pod_spec},
                                                    {"<pod_annotations>", pod_annotations}}));
}

Write ChangeWorkload(const Slot& slot, Random& random) {
  Write write{.kind = &slot.kind(), .key = slot.key()};
  const WorkloadChange change = DrawFrom(kWorkloadChanges, random);
  if (change == WorkloadChange::kDelete) {
    const bool foreground = random.Below(2) == 0;
    write.action = Write::Delete{.propagation = foreground ? Propagation::kForeground
                                                           : Propagation::kBackground};
  } else if (change == WorkloadChange::kScale && IsScalable(slot.kind())) {
    write.action = Write::Scale{RandomReplicas(slot, random)};
  } else {
    const uint64_t version = random.Below(kTemplateVersionCount);
    write.action = Write::Patch{
        .json = absl::Substitute(R"({"spec":{"template":{"metadata":{"annotations":{"v":"$0"}}}}})",
                                 version)};
  }
  return write;
}

// Picks a slot in the namespace, and creates its workload or, if that exists, changes it.
Write WriteWorkload(std::string ns, Random& random, const api_server::MemoryDisk& disk) {
  const Slot slot = RandomSlot(std::move(ns), random);
  const bool exists = disk.Find(slot.kind(), slot.key()) != nullptr;
  return exists ? ChangeWorkload(slot, random) : CreateWorkload(slot, random);
}

// Creates the transient namespace, deletes it, or writes a workload in it. Some of the workloads'
// writes race with the namespace's deletion, and are refused.
Write WriteInTransientNamespace(Random& random, const api_server::MemoryDisk& disk) {
  const ObjectKey key{.name = kTransientNamespace};
  if (disk.Find(kinds::kNamespace, key) == nullptr) {
    return CreateFrom(
        absl::Substitute("{apiVersion: v1, kind: Namespace, metadata: {name: $0}}", key.name));
  }
  if (random.Below(4) == 0) {
    return {.kind = &kinds::kNamespace, .key = key, .action = Write::Delete()};
  }
  return WriteWorkload(kTransientNamespace, random, disk);
}

Write CreateConfigMap(Random& random) {
  const uint64_t number = random.Below(kConfigMapNameCount);
  return CreateFrom(absl::Substitute(R"(
apiVersion: v1
kind: ConfigMap
metadata: {name: c$0})",
                                     number));
}

Write CreateBarePod(Random& random) {
  const std::string name = absl::StrCat(kBarePodPrefix, random.Below(kBarePodNameCount));
  return CreateFrom(absl::Substitute(R"(
apiVersion: v1
kind: Pod
metadata: {name: $0}
spec: {containers: [{name: app, image: app}]})",
                                     name));
}

// Deletes or evicts one of `pods`, which must not be empty.
Write RemovePod(const ObjectTable& pods, Random& random) {
  const int index = static_cast<int>(random.Below(pods.size()));
  const Object& pod = *std::next(pods.begin(), index)->second;
  if (random.Below(2) == 0) return Write::ToDelete(pod);
  return {.kind = &kinds::kPod, .key = pod.key(), .action = Write::Evict()};
}

}  // namespace

Write CreateFrom(const std::string& yaml) {
  return Write::ToCreate(*ReadManifests(yaml, "torture").value().at(0).message);
}

Write RandomWrite(Random& random, const api_server::MemoryDisk& disk) {
  const UserAction action = DrawFrom(kUserActions, random);
  if (action == UserAction::kWriteInTransientNamespace) {
    return WriteInTransientNamespace(random, disk);
  }
  if (action == UserAction::kCreateConfigMap) return CreateConfigMap(random);
  if (action == UserAction::kCreateBarePod) return CreateBarePod(random);
  const ObjectTable& pods = disk.objects(kinds::kPod);
  if (action == UserAction::kRemovePod && !pods.empty()) return RemovePod(pods, random);
  return WriteWorkload(kDefaultNamespace, random, disk);
}

}  // namespace pinnace::torture
