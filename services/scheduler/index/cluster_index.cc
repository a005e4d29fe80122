#include "services/scheduler/index/cluster_index.h"

#include <string>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/api/pod_phase.h"
#include "libs/api/resources.h"
#include "libs/api/wire.h"
#include "pinnace/v1/node.pb.h"

namespace pinnace::scheduling {
namespace {

// A serialised NodeStatus that has nothing else.
std::string AllocatableOf(const ObjectPtr& node) {
  std::string status;
  if (node == nullptr) return status;
  wire::Reader reader(node->status_bytes());
  for (wire::Field field; reader.Next(field);) {
    if (field.number == v1::NodeStatus::kAllocatableFieldNumber) {
      absl::StrAppend(&status, field.whole);
    }
  }
  return status;
}

bool ChangesTemplate(const Object& before, const Object& after) {
  return before.spec_bytes() != after.spec_bytes() || before.labels() != after.labels() ||
         before.owners() != after.owners();
}

}  // namespace

ClusterIndex::ClusterIndex(SignalHandler raise) : raise_(std::move(raise)) {}

void ClusterIndex::Apply(const ObjectPtr& before, const ObjectPtr& after) {
  const Object& object = after ? *after : *before;
  const Kind* kind = &object.kind();
  if (kind == &kinds::kPod) {
    if (after == nullptr) return RemovePod(object.key());
    PutPod(after);
  } else if (kind == &kinds::kNode) {
    SetNode(object.name(), after);
  } else if (kind == &kinds::kNamespace) {
    if (sets_.SetNamespace(object.name(), after)) raise_(Signal::kNamespaceLabels);
  } else if (kind == &kinds::kReplicaSet || kind == &kinds::kReplicationController ||
             kind == &kinds::kService) {
    peers_.Apply(before, after);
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
    for (const IndexedPod* pod : pods_on_[id]) Count(*pod, -1);
  }
  if (nodes_.Set(id, node)) raise_(Signal::kNodeTaints);
  if (changes_domains) {
    for (const IndexedPod* pod : pods_on_[id]) Count(*pod, 1);
    raise_(added_or_removed ? Signal::kNodeAddedOrRemoved : Signal::kNodeLabels);
  }

  const std::string status = AllocatableOf(node);
  if (added_or_removed || status != AllocatableOf(before)) {
    loads_.SetAllocatable(id, AmountsOf(Object::Parsed<v1::NodeStatus>(status).allocatable()));
    raise_(Signal::kNodeAllocatable);
  }
  ReleaseIfUnused(id);
}

const IndexedPod* ClusterIndex::PutPod(const ObjectPtr& object) {
  if (HasEnded(*object)) {
    RemovePod(object->key());
    return nullptr;
  }
  IndexedPod& pod = pods_[object->key()];
  std::shared_ptr<PodTemplate> compiled = pod.object && !ChangesTemplate(*pod.object, *object)
                                              ? pod.compiled
                                              : compiler_.TemplateOf(*object);
  absl::string_view node_name = object->node_name();
  if (node_name.empty() && pod.assumed()) node_name = nodes_.name(*pod.node);

  if (pod.node && nodes_.name(*pod.node) == node_name && pod.compiled == compiled &&
      pod.object->terminating() == object->terminating()) {
    pod.object = object;
    return &pod;
  }
  const std::string destination(node_name);
  Unplace(pod);
  pod.object = object;
  pod.compiled = std::move(compiled);
  if (!destination.empty()) Place(pod, nodes_.Reserve(destination));
  return &pod;
}

void ClusterIndex::RemovePod(const ObjectKey& key) {
  const auto found = pods_.find(key);
  if (found == pods_.end()) return;
  Unplace(found->second);
  pods_.erase(found);
}

// Every IndexedPod is ours, and is const only to others.
void ClusterIndex::Assume(const IndexedPod& pod, NodeId node) {
  Place(const_cast<IndexedPod&>(pod), node);
}

void ClusterIndex::Forget(const IndexedPod& pod) {
  if (pod.assumed()) Unplace(const_cast<IndexedPod&>(pod));
}

const PodTemplate& ClusterIndex::Prepare(const IndexedPod& pod) {
  if (pod.compiled->spread_by_default) {
    compiler_.SetDefaultSpread(*pod.compiled, peers_.For(*pod.object));
  }
  return *pod.compiled;
}

const IndexedPod* ClusterIndex::FindPod(const ObjectKey& key) const {
  const auto found = pods_.find(key);
  return found == pods_.end() ? nullptr : &found->second;
}

size_t ClusterIndex::entries() const {
  return nodes_.entries() + sets_.entries() + tallies_.size() + compiler_.entries() +
         peers_.size() + pods_.size();
}

void ClusterIndex::Place(IndexedPod& pod, NodeId node) {
  pod.node = node;
  pods_on_.resize(nodes_.id_limit());
  pods_on_[node].insert(&pod);
  Count(pod, 1);
}

void ClusterIndex::Unplace(IndexedPod& pod) {
  if (!pod.node) return;
  Count(pod, -1);
  pods_on_[*pod.node].erase(&pod);
  ReleaseIfUnused(*pod.node);
  pod.node.reset();
  raise_(Signal::kResourcesFreed);
  if (!pod.compiled->host_ports.empty()) raise_(Signal::kPortsFreed);
}

void ClusterIndex::ReleaseIfUnused(NodeId node) {
  if (nodes_.object(node) == nullptr && pods_on_[node].empty()) nodes_.Release(node);
}

void ClusterIndex::Count(const IndexedPod& pod, int pods) {
  const NodeId node = *pod.node;
  if (nodes_.object(node) == nullptr) return;
  const PodTemplate& compiled = *pod.compiled;
  loads_.Add(node, *compiled.requests, compiled.host_ports, pods);
  compiled.label_class->Add(node, pods, pod.object->terminating());
  for (const TallyPtr& tally : compiled.pod_affinity.held) tally->Add(node, pods);
}

}  // namespace pinnace::scheduling
