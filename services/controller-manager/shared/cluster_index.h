#pragma once

#include "libs/client/informer.h"
#include "libs/object/object.h"
#include "services/controller-manager/shared/object_groups.h"
#include "services/controller-manager/shared/orphan_index.h"

namespace pinnace::controller_manager {

// The indexes over the cache that all controllers share, so that none has to scan the cache.
class ClusterIndex {
 public:
  // Makes the informer follow every cached kind, and indexes the objects. Construct the index
  // before any controller, so that it is up to date when the controllers' handlers run.
  explicit ClusterIndex(Informer& informer);

  // Objects of every kind, by the uid of each of their owners.
  const ObjectGroups& dependents() const { return dependents_; }
  // Bound pods, by the name of their node, whether or not that node exists.
  const ObjectGroups& pods_by_node() const { return pods_by_node_; }
  const OrphanIndex& orphans() const { return orphans_; }

 private:
  void Add(const ObjectPtr& object);
  void Remove(const ObjectPtr& object);

  ObjectGroups dependents_;
  ObjectGroups pods_by_node_;
  OrphanIndex orphans_;
};

}  // namespace pinnace::controller_manager
