#include "tests/torture/invariants.h"

#include <absl/hash/hash.h>

#include "libs/object/kind_set.h"
#include "libs/views/pod_status.h"
#include "libs/views/resources.h"
#include "libs/views/scale.h"
#include "libs/views/workloads.h"
#include "pinnace/v1/deployment.pb.h"
#include "pinnace/v1/job.pb.h"
#include "pinnace/v1/node.pb.h"
#include "pinnace/v1/replication.pb.h"
#include "tests/torture/custom_kinds.h"

namespace pinnace::torture {
namespace {

// The digest of a set of objects is the XOR of the objects' digests, so each change can update it.
uint64_t DigestOf(const Object* object) {
  if (object == nullptr) return 0;
  const Kind& kind = object->kind();
  if (!kind.custom() && !absl::c_linear_search(Invariants::kWatched, &kind)) return 0;
  return absl::HashOf(object->uid(), object->revision());
}

v1::PodSpec SpecOf(const Object& pod) { return Object::Parsed<v1::PodSpec>(pod.spec_bytes()); }

int HostPortOf(const v1::PodSpec& spec) {
  return spec.containers(0).ports().empty() ? 0 : spec.containers(0).ports(0).host_port();
}

}  // namespace

Invariants::Invariants(VirtualCluster& cluster)
    : cluster_(cluster),
      disk_(cluster.disk()),
      custom_(disk_, std::bind_front(&Invariants::Fail, this)),
      revision_(disk_.revision()) {
  for (const Kind* kind : kWatched) {
    for (const auto& [key, object] : disk_.objects(*kind)) digest_ ^= DigestOf(object.get());
  }
  digest_at_[revision_] = digest_;
  cluster.Observe(std::bind_front(&Invariants::OnChange, this));
}

void Invariants::Fail(absl::string_view invariant, absl::string_view how) {
  if (violation_) return;
  violation_ = absl::StrCat(invariant, ": ", how, " (at ",
                            absl::FormatDuration(cluster_.Now() - VirtualTime::kStart),
                            ", revision ", revision_, ")");
}

void Invariants::OnChange(const ObjectPtr& before, const ObjectPtr& after) {
  const Object& object = after != nullptr ? *after : *before;
  if (disk_.revision() <= revision_) {
    Fail("revisions only rise", absl::StrCat(object.name(), " got ", disk_.revision()));
  }
  revision_ = disk_.revision();
  changed_at_[revision_] = std::string(object.name());
  digest_ ^= DigestOf(before.get()) ^ DigestOf(after.get());
  digest_at_[revision_] = digest_;
  custom_.OnChange(before, after);
  if (after == nullptr) {
    if (&object.kind() == &kinds::kNamespace) CheckEmptied(object.name());
    return;
  }
  if (before == nullptr && object.kind().namespaced) CheckNamespaceOf(object);
  if (&object.kind() == &kinds::kReplicaSet) {
    replicas_at_[std::string(object.uid())][object.generation()] = ReplicasOf(object);
  }
  if (&object.kind() != &kinds::kPod) return;
  if (before == nullptr) {
    CheckCreation(object);
    return;
  }
  if (before->node_name() == after->node_name()) return;
  if (before->node_name().empty()) {
    CheckBinding(object);
    return;
  }
  Fail("a pod is bound once",
       absl::StrCat(object.name(), " went from ", before->node_name(), " to ", after->node_name()));
}

void Invariants::CheckEmptied(absl::string_view ns) {
  for (const Kind* kind : BuiltInKinds()) {
    const std::vector<ObjectPtr> left = disk_.objects(*kind).InNamespace(ns);
    if (left.empty()) continue;
    Fail("nothing outlives its namespace",
         absl::StrCat(kind->name, " ", left[0]->name(), " is left in ", ns));
  }
}

void Invariants::CheckNamespaceOf(const Object& created) {
  const ObjectPtr ns = disk_.Find(kinds::kNamespace, {.name = std::string(created.ns())});
  if (ns != nullptr && !ns->terminating()) return;
  Fail("a deleted namespace takes nothing new",
       absl::StrCat(created.kind().name, " ", created.name(), " was made in ", created.ns()));
}

void Invariants::CheckBinding(const Object& pod) {
  const ObjectPtr node = disk_.Find(kinds::kNode, {.name = std::string(pod.node_name())});
  if (node == nullptr) return;
  const v1::PodSpec spec = SpecOf(pod);
  const auto broken = [&](const char* rule) {
    Fail("hard rules hold", absl::StrCat(pod.name(), " on ", node->name(), " breaks its ", rule));
  };
  for (const auto& [key, value] : spec.node_selector()) {
    if (node->labels().Find(key) != value) broken("nodeSelector");
  }
  int64_t cpu = 0;
  for (const auto& [key, other] : disk_.objects(kinds::kPod)) {
    if (other->node_name() != pod.node_name() || HasEnded(*other)) continue;
    const v1::PodSpec its = SpecOf(*other);
    cpu += PodRequests(its)["cpu"];
    if (other->uid() == pod.uid()) continue;
    if (spec.affinity().has_pod_anti_affinity() &&
        other->labels().Find("app") == pod.labels().Find("app")) {
      broken("anti-affinity");
    }
    if (HostPortOf(spec) != 0 && HostPortOf(spec) == HostPortOf(its)) broken("host port");
  }
  const int64_t room = AmountsOf(node->As<v1::Node>().status().allocatable())["cpu"];
  if (cpu > room) {
    Fail("no node is overcommitted",
         absl::StrCat(node->name(), " has ", cpu, "m of ", room, "m taken"));
  }
}

void Invariants::CheckCreation(const Object& pod) {
  const Owner* owner = pod.controller();
  if (owner == nullptr) return;
  const Kind* owner_kind = BuiltInKinds().FindByName(owner->api_version, owner->kind);
  if (owner_kind == nullptr) return;
  const ObjectPtr set = disk_.Find(*owner_kind, {std::string(pod.ns()), std::string(owner->name)});
  if (set == nullptr || set->uid() != owner->uid) return;
  const bool is_daemon = &set->kind() == &kinds::kDaemonSet;
  int most = 1;
  if (&set->kind() == &kinds::kReplicaSet) {
    // The controller may be acting on any generation from status.observedGeneration on.
    const std::map<int64_t, int>& history = replicas_at_[std::string(set->uid())];
    most = 0;
    for (auto at = history.lower_bound(set->As<v1::ReplicaSet>().status().observed_generation());
         at != history.end(); ++at) {
      most = std::max(most, at->second);
    }
  } else if (&set->kind() == &kinds::kJob) {
    most = set->As<v1::Job>().spec().parallelism();
  } else if (!is_daemon) {
    return;
  }
  int active = 0;
  for (const auto& [key, other] : disk_.objects(kinds::kPod)) {
    if (other->controller() == nullptr || other->controller()->uid != owner->uid ||
        !IsPodActive(*other)) {
      continue;
    }
    // A DaemonSet's pod names its node in its affinity.
    if (!is_daemon || Encode(SpecOf(*other).affinity()) == Encode(SpecOf(pod).affinity())) ++active;
  }
  if (active > most) {
    Fail("no controller overshoots",
         absl::StrCat(set->name(), " has ", active, " pods for ", most));
  }
}

void Invariants::OnAcknowledged(const Write& write, const WriteResult& result) {
  if (!result.status.ok() || result.effect == WriteResult::Effect::kNone) return;
  const auto change = changed_at_.find(result.revision);
  if (change != changed_at_.end() && change->second == write.key.name) return;
  Fail("no acknowledged write is lost",
       absl::StrCat(write.key.name, " was acknowledged at revision ", result.revision,
                    ", which the disk lacks"));
}

void Invariants::OnWatcherAdvanced(const Informer& watcher) {
  uint64_t seen = 0;
  const auto add_kind = [&](const Kind* kind) {
    for (const auto& [key, object] : watcher.cache(*kind)) seen ^= DigestOf(object.get());
  };
  absl::c_for_each(kWatched, add_kind);
  absl::c_for_each(CustomKinds(), add_kind);
  const auto truth = digest_at_.find(watcher.revision());
  if (truth != digest_at_.end() && truth->second == seen) return;
  Fail("a watcher sees a prefix of history",
       absl::StrCat("its view is not that of revision ", watcher.revision()));
}

void Invariants::OnRunning(const std::string& pod, bool running) {
  instances_[pod] += running ? 1 : -1;
  if (instances_[pod] > 1) {
    Fail("one pod for each StatefulSet name", pod + " runs twice");
  }
}

std::optional<std::string> Invariants::Unconverged() const {
  for (const auto& [key, ns] : disk_.objects(kinds::kNamespace)) {
    if (ns->terminating()) return absl::StrCat("the namespace ", key.name, " has not gone");
  }
  std::map<absl::string_view, int> ready;  // By app.
  for (const auto& [key, pod] : disk_.objects(kinds::kPod)) {
    if (pod->terminating() || !(IsPodReady(*pod) || HasEnded(*pod))) {
      return absl::StrCat(key.name, " is not ready, or has not gone");
    }
    if (const auto app = pod->labels().Find("app"); app && !HasEnded(*pod)) ++ready[*app];
  }
  for (const Kind* kind : {&kinds::kReplicaSet, &kinds::kDeployment, &kinds::kStatefulSet,
                           &kinds::kDaemonSet, &kinds::kJob}) {
    for (const auto& [key, workload] : disk_.objects(*kind)) {
      if (workload->controller() != nullptr) continue;
      int wanted = 0;  // A finished Job has no pod that runs.
      if (IsScalable(*kind)) wanted = ReplicasOf(*workload);
      if (kind == &kinds::kDaemonSet) wanted = static_cast<int>(disk_.objects(kinds::kNode).size());
      const auto own = ready.extract(key.name);
      const int has = own.empty() ? 0 : own.mapped();
      if (has != wanted) return absl::StrCat(key.name, " has ", has, " pods for ", wanted);
      if (kind == &kinds::kJob && !workload->As<v1::Job>().status().has_completion_time()) {
        return key.name + " is not complete";
      }
      if (kind == &kinds::kDeployment &&
          workload->As<v1::Deployment>().status().updated_replicas() != wanted) {
        return key.name + " has not rolled out";
      }
    }
  }
  if (!ready.empty()) {
    return absl::StrCat("pods of the deleted ", ready.begin()->first, " are left");
  }
  return custom_.Unconverged();
}

}  // namespace pinnace::torture
