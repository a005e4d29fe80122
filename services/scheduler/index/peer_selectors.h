#pragma once

#include <string>

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>

#include "libs/object/object.h"
#include "libs/object/selector.h"

namespace pinnace::scheduler {

// Says which pods are a pod's peers, to be spread apart by default: those that its ReplicaSet,
// ReplicationController or StatefulSet selects, and that every Service that selects it selects too.
class PeerSelectors {
 public:
  // Takes a change to an object of one of those kinds. Either may be null.
  void Apply(const ObjectPtr& before, const ObjectPtr& after);

  // Empty for a pod without peers. As in Kubernetes, the owner is found by kind and name. The
  // result lasts until the next call.
  const Selector& For(const Object& pod);

  size_t size() const { return by_owner_.size() + services_.size(); }

 private:
  void ApplyToService(const ObjectPtr& before, const ObjectPtr& after);
  const Selector& OfOwner(const Object& pod) const;

  absl::flat_hash_map<std::string, Selector> by_owner_;
  // By their namespace and one label that they ask for, then by name.
  absl::flat_hash_map<std::string, absl::btree_map<std::string, Selector>> services_;
  const Selector none_;
  Selector joined_;
};

}  // namespace pinnace::scheduler
