#include "services/controller-manager/shared/cluster_index.h"

#include "services/controller-manager/shared/cached_kinds.h"

namespace pinnace::controller_manager {

ClusterIndex::ClusterIndex(Informer& informer) {
  OnChangeOfAnyKind(informer, [this](const ObjectPtr& before, const ObjectPtr& after) {
    if (before) Remove(before);
    if (after) Add(after);
  });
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
