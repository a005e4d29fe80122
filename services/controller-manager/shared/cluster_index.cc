#include "services/controller-manager/shared/cluster_index.h"

namespace pinnace::controller_manager {

ClusterIndex::ClusterIndex(Informer& informer, absl::Span<const Kind* const> kinds) {
  for (const Kind* kind : kinds) {
    informer.OnChange(*kind, [this](const ObjectPtr& before, const ObjectPtr& after) {
      if (before) Remove(before);
      if (after) Add(after);
    });
  }
}

void ClusterIndex::Add(const ObjectPtr& object) {
  for (const Owner& owner : object->owners()) dependents_.Add(owner.uid, object);
  if (!object->node_name().empty()) pods_by_node_.Add(object->node_name(), object);
  orphans_.Add(object);
}

void ClusterIndex::Remove(const ObjectPtr& object) {
  for (const Owner& owner : object->owners()) dependents_.Remove(owner.uid, object);
  if (!object->node_name().empty()) pods_by_node_.Remove(object->node_name(), object);
  orphans_.Remove(object);
}

}  // namespace pinnace::controller_manager
