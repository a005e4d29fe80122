#include "tests/torture/random_writes.h"

#include <absl/strings/substitute.h>

#include "libs/kinds/manifests/manifest.h"
#include "libs/object/well_known.h"
#include "libs/views/scale.h"

namespace pinnace::torture {
namespace {

constexpr const Kind* kWorkloadKinds[] = {
    &kinds::kReplicaSet,  &kinds::kReplicaSet,  &kinds::kDeployment, &kinds::kDeployment,
    &kinds::kStatefulSet, &kinds::kStatefulSet, &kinds::kDaemonSet,  &kinds::kJob};

// This namespace is created and deleted at random, whatever workloads are in it.
constexpr char kTransientNamespace[] = "passing";

Write CreateFrom(const std::string& yaml) {
  return Write::ToCreate(*ReadManifests(yaml, "torture").value().at(0).message);
}

// One of the workloads that there may be.
struct Slot {
  Slot(Random& random, std::string ns)
      : number(random.Below(std::size(kWorkloadKinds))), ns(std::move(ns)) {}

  const Kind& kind() const { return *kWorkloadKinds[number]; }
  bool is_transient() const { return ns == kTransientNamespace; }
  bool keeps_apart() const { return number % 2 == 1; }
  std::string name() const { return absl::StrCat(is_transient() ? "p" : "w", number); }
  int host_port() const { return (is_transient() ? 9000 : 8000) + static_cast<int>(number); }
  int Replicas(Random& random) const {
    return static_cast<int>(random.Below(keeps_apart() ? kMinNodes + 1 : 9));
  }

  const uint64_t number;
  const std::string ns;
};

std::string PodSpecOf(const Slot& slot, Random& random) {
  std::string spec;
  std::string container;
  if (&slot.kind() == &kinds::kJob) {
    spec = "restartPolicy: Never,";
  } else if (&slot.kind() == &kinds::kDaemonSet) {
    // A DaemonSet's pod requests nothing, as it has no other node to go to.
  } else if (!slot.keeps_apart()) {
    container = absl::StrCat("resources: {requests: {cpu: ", 300 * (1 + random.Below(4)), "m}},");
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
  std::string spec = &kind == &kinds::kJob
                         ? "completions: 4, parallelism: 2, backoffLimit: 1000,"
                         : absl::Substitute("selector: {matchLabels: {app: $0}},", slot.name());
  if (IsScalable(kind)) absl::StrAppend(&spec, " replicas: ", slot.Replicas(random), ",");
  if (&kind == &kinds::kStatefulSet && random.Below(2) == 0) {
    spec += " podManagementPolicy: Parallel,";
  }
  return CreateFrom(absl::Substitute(
      R"(
apiVersion: $0
kind: $1
metadata: {name: $2, namespace: $8}
spec: {$3 template: {spec: $4,
  metadata: {labels: {app: $2}, annotations: {$5: $6ms, $7}}}})",
      kind.ApiVersion(), kind.name, slot.name(), spec, PodSpecOf(slot, random),
      kStartDelayAnnotation, random.Below(3) * 200,
      &kind == &kinds::kJob ? absl::StrCat(kRunForAnnotation, ": 1s") : "", slot.ns));
}

Write ChangeWorkload(const Slot& slot, Random& random) {
  Write write{
      &slot.kind(), {slot.ns, slot.name()}, Write::Delete{.propagation = Propagation::kBackground}};
  const uint64_t choice = random.Below(10);
  if (choice < 6 && IsScalable(slot.kind())) {
    write.action = Write::Scale{slot.Replicas(random)};
  } else if (choice < 9) {
    write.action = Write::Patch{
        .json = absl::Substitute(R"({"spec":{"template":{"metadata":{"annotations":{"v":"$0"}}}}})",
                                 random.Below(3))};
  } else if (random.Below(2) == 0) {
    write.action = Write::Delete{.propagation = Propagation::kForeground};
  }
  return write;
}

Write CreateOrChangeWorkload(const Slot& slot, Random& random, const api_server::MemoryDisk& disk) {
  const bool exists = disk.Find(slot.kind(), {slot.ns, slot.name()}) != nullptr;
  return exists ? ChangeWorkload(slot, random) : CreateWorkload(slot, random);
}

// Some of these writes race with the namespace's deletion, and are refused.
Write WriteInTransientNamespace(Random& random, const api_server::MemoryDisk& disk) {
  const ObjectKey key{.name = kTransientNamespace};
  if (disk.Find(kinds::kNamespace, key) == nullptr) {
    return CreateFrom(
        absl::Substitute("{apiVersion: v1, kind: Namespace, metadata: {name: $0}}", key.name));
  }
  if (random.Below(4) == 0) return {&kinds::kNamespace, key, Write::Delete()};
  return CreateOrChangeWorkload(Slot(random, kTransientNamespace), random, disk);
}

}  // namespace

Write RandomWrite(Random& random, const api_server::MemoryDisk& disk) {
  const uint64_t choice = random.Below(14);
  if (choice >= 10) return WriteInTransientNamespace(random, disk);
  const ObjectTable& pods = disk.objects(kinds::kPod);
  if (choice == 0) {
    return CreateFrom(absl::Substitute("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c$0}",
                                       random.Below(1000)));
  }
  if (choice == 1) {
    return CreateFrom(
        absl::Substitute("apiVersion: v1\nkind: Pod\nmetadata: {name: $0$1}\nspec: {containers: "
                         "[{name: app, image: app}]}",
                         kLoosePrefix, random.Below(10)));
  }
  if (choice == 2 && !pods.empty()) {
    const Object& pod =
        *std::next(pods.begin(), static_cast<int>(random.Below(pods.size())))->second;
    return random.Below(2) == 0 ? Write::ToDelete(pod)
                                : Write{&kinds::kPod, pod.key(), Write::Evict()};
  }
  return CreateOrChangeWorkload(Slot(random, kDefaultNamespace), random, disk);
}

}  // namespace pinnace::torture
