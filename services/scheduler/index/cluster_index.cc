#include "services/scheduler/index/cluster_index.h"

#include <string>
#include <utility>

#include <absl/algorithm/container.h>

#include "libs/views/node.h"
#include "libs/views/pod_status.h"
#include "libs/views/resize.h"
#include "libs/views/resources.h"
#include "pinnace/v1/node.pb.h"

namespace pinnace::scheduler {
namespace {

// This function and the next return a serialised part of a node's status, or "" for a null node.
std::string AllocatableBytes(const ObjectPtr& node) {
  return node != nullptr ? OnlyAllocatableOf(*node) : "";
}
std::string ImagesBytes(const ObjectPtr& node) {
  return node != nullptr ? OnlyImagesOf(*node) : "";
}

absl::string_view StoredNomination(const Object& pod) {
  if (!pod.node_name().empty() || pod.terminating()) return {};
  return NominatedNodeOf(pod);
}

bool ChangesTemplate(const Object& before, const Object& after) {
  return before.spec_bytes() != after.spec_bytes() || before.labels() != after.labels() ||
         before.owners() != after.owners() || HeldRequestsKey(before) != HeldRequestsKey(after);
}

}  // namespace

ClusterIndex::ClusterIndex(SignalHandler raise)
    : raise_([this, raise = std::move(raise)](Signal signal) {
        if (trials_ == 0) raise(signal);
      }) {}

void ClusterIndex::Apply(const ObjectPtr& before, const ObjectPtr& after) {
  const Object& object = after ? *after : *before;
  const Kind* kind = &object.kind();
  if (kind == &kinds::kPod) {
    if (after != nullptr) {
      PutPod(after);
    } else {
      RemovePod(object.key());
    }
  } else if (kind == &kinds::kNode) {
    SetNode(object.name(), after);
  } else if (kind == &kinds::kNamespace) {
    const bool labels_changed = sets_.SetNamespace(object.name(), after);
    if (labels_changed) raise_(Signal::kNamespaceLabels);
  } else if (kind == &kinds::kReplicaSet || kind == &kinds::kReplicationController ||
             kind == &kinds::kStatefulSet || kind == &kinds::kService) {
    peers_.Apply(before, after);
    if (!before || !after || before->spec_bytes() != after->spec_bytes()) {
      raise_(Signal::kPeerSelectors);
    }
  } else if (kind == &kinds::kPersistentVolumeClaim) {
    claims_.Apply(before, after);
    raise_(Signal::kClaims);
  } else if (kind == &kinds::kPodDisruptionBudget) {
    if (after != nullptr) {
      budgets_.Put(after);
    } else {
      budgets_.Remove(object.ns(), object.name());
    }
  }
}

void ClusterIndex::SetNode(absl::string_view name, const ObjectPtr& node) {
  const NodeId id = nodes_.Reserve(name);
  pods_on_.resize(nodes_.id_limit());
  const ObjectPtr before = nodes_.object(id);
  const bool added_or_removed = before == nullptr || node == nullptr;
  const bool changes_domains = added_or_removed || before->labels() != node->labels();

  // Pods are counted out of the old domains and into the new.
  if (changes_domains) {
    for (const IndexedPod* pod : pods_on_[id]) Count(*pod, id, -1);
  }
  const bool taints_changed = nodes_.Set(id, node);
  if (taints_changed) raise_(Signal::kNodeTaints);
  if (changes_domains) {
    for (const IndexedPod* pod : pods_on_[id]) Count(*pod, id, 1);
    raise_(added_or_removed ? Signal::kNodeAddedOrRemoved : Signal::kNodeLabels);
  }

  const std::string status = AllocatableBytes(node);
  if (added_or_removed || status != AllocatableBytes(before)) {
    loads_.SetAllocatable(id, AmountsOf(Object::Parsed<v1::NodeStatus>(status).allocatable()));
    raise_(Signal::kNodeAllocatable);
  }
  if (const std::string images = ImagesBytes(node); images != ImagesBytes(before)) {
    images_.Set(id, Object::Parsed<v1::NodeStatus>(images));
  }
  ReleaseIfUnused(id);
}

const IndexedPod* ClusterIndex::PutPod(const ObjectPtr& object) {
  if (HasEnded(*object)) {
    RemovePod(object->key());
    return nullptr;
  }
  IndexedPod& pod = pods_[object->key()];
  const bool keeps_template = pod.object != nullptr && !ChangesTemplate(*pod.object, *object);
  std::shared_ptr<PodTemplate> compiled =
      keeps_template ? pod.compiled : compiler_.TemplateOf(*object);
  absl::string_view node_name = object->node_name();
  if (node_name.empty() && pod.assumed()) node_name = nodes_.name(*pod.node);

  // A status that has not caught up with Nominate() must not undo it.
  const absl::string_view nomination_before = pod.object ? StoredNomination(*pod.object) : "";
  const bool renominated = !object->node_name().empty() || object->terminating() ||
                           StoredNomination(*object) != nomination_before;

  const bool counts_as_before = pod.node && nodes_.name(*pod.node) == node_name &&
                                pod.compiled == compiled &&
                                pod.object->terminating() == object->terminating();
  if (counts_as_before) {
    pod.object = object;
  } else {
    const std::string destination(node_name);
    Unplace(pod);
    pod.object = object;
    pod.compiled = std::move(compiled);
    if (!destination.empty()) Place(pod, nodes_.Reserve(destination));
  }
  if (renominated) Nominate(pod, StoredNomination(*object));
  return &pod;
}

void ClusterIndex::RemovePod(const ObjectKey& key) {
  const auto found = pods_.find(key);
  if (found == pods_.end()) return;
  Unplace(found->second);
  Nominate(found->second, {});
  pods_.erase(found);
}

// The index owns every IndexedPod, and hands it out as const, so the casts below are safe.
void ClusterIndex::Assume(const IndexedPod& pod, NodeId node) {
  Place(const_cast<IndexedPod&>(pod), node);
}

void ClusterIndex::Forget(const IndexedPod& pod) {
  if (pod.assumed()) Unplace(const_cast<IndexedPod&>(pod));
}

void ClusterIndex::Nominate(const IndexedPod& pod, absl::string_view node) {
  if (pod.nominated_node == node) return;
  if (!pod.nominated_node.empty()) {
    nominated_pods_[pod.nominated_node].erase(pod.object->key());
    if (nominated_pods_[pod.nominated_node].empty()) nominated_pods_.erase(pod.nominated_node);
    raise_(Signal::kNominationEnded);
  }
  const_cast<IndexedPod&>(pod).nominated_node = std::string(node);
  if (!node.empty()) nominated_pods_[pod.nominated_node][pod.object->key()] = &pod;
}

const PodTemplate& ClusterIndex::Prepare(const IndexedPod& pod, const DefaultSpread& spread) {
  if (pod.compiled->spread_by_default) {
    compiler_.SetDefaultSpread(*pod.compiled, peers_.For(*pod.object), spread);
  }
  return *pod.compiled;
}

std::shared_ptr<const PodTemplate> ClusterIndex::Compile(const Object& pod,
                                                         const DefaultSpread& spread) {
  std::shared_ptr<PodTemplate> compiled = compiler_.TemplateOf(pod);
  if (compiled->spread_by_default) compiler_.SetDefaultSpread(*compiled, peers_.For(pod), spread);
  return compiled;
}

std::vector<const IndexedPod*> ClusterIndex::PodsOn(NodeId node) const {
  std::vector<const IndexedPod*> pods(pods_on_[node].begin(), pods_on_[node].end());
  absl::c_sort(pods, [](const IndexedPod* a, const IndexedPod* b) {
    return std::pair(a->object->ns(), a->object->name()) <
           std::pair(b->object->ns(), b->object->name());
  });
  return pods;
}

const IndexedPod* ClusterIndex::FindPod(const ObjectKey& key) const {
  const auto found = pods_.find(key);
  return found == pods_.end() ? nullptr : &found->second;
}

size_t ClusterIndex::entries() const {
  return nodes_.entries() + sets_.entries() + tallies_.size() + compiler_.entries() +
         peers_.size() + pods_.size() + images_.size() + nominated_pods_.size() +
         placed_by_priority_.size() + budgets_.size() + claims_.size();
}

void ClusterIndex::Place(IndexedPod& pod, NodeId node) {
  pod.node = node;
  pods_on_.resize(nodes_.id_limit());
  AddToNode(pod, node, 1);
}

void ClusterIndex::Unplace(IndexedPod& pod) {
  if (!pod.node) return;
  AddToNode(pod, *pod.node, -1);
  ReleaseIfUnused(*pod.node);
  pod.node.reset();
  raise_(Signal::kResourcesFreed);
  if (!pod.compiled->host_ports.empty()) raise_(Signal::kPortsFreed);
}

void ClusterIndex::ReleaseIfUnused(NodeId node) {
  if (nodes_.object(node) == nullptr && pods_on_[node].empty()) nodes_.Release(node);
}

void ClusterIndex::AddToNode(const IndexedPod& pod, NodeId node, int pods) {
  if (pods > 0) {
    pods_on_[node].insert(&pod);
  } else {
    pods_on_[node].erase(&pod);
  }
  const int32_t priority = pod.compiled->priority;
  int& placed = placed_by_priority_[priority];
  placed += pods;
  if (placed == 0) placed_by_priority_.erase(priority);
  Count(pod, node, pods);
}

void ClusterIndex::Count(const IndexedPod& pod, NodeId node, int pods) {
  if (nodes_.object(node) == nullptr) return;
  const PodTemplate& compiled = *pod.compiled;
  loads_.Add(node, *compiled.requests, compiled.host_ports, pods);
  for (const ObjectKey& claim : compiled.claims) claims_.AddUsers(claim, node, pods);
  compiled.label_class->Add(node, pods, pod.object->terminating());
  for (const TallyPtr& tally : compiled.pod_affinity.held) tally->Add(node, pods);
}

}  // namespace pinnace::scheduler
