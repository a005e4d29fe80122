#pragma once

#include <string>

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>

#include "libs/object/object.h"
#include "libs/object/selector.h"

namespace pinnace::scheduler {

// Says which pods are a pod's peers, which are spread apart by default. A peer is selected by the
// pod's ReplicaSet, ReplicationController or StatefulSet, and by every Service that selects the
// pod.
class PeerSelectors {
 public:
  // Takes a change to a ReplicaSet, ReplicationController, StatefulSet or Service. `before` or
  // `after` may be null.
  void Apply(const ObjectPtr& before, const ObjectPtr& after);

  // Returns the selector of the pod's peers, which is empty if it has none. As in Kubernetes, the
  // owner is found by kind and name. The result lasts until the next call.
  const Selector& For(const Object& pod);

  size_t size() const { return by_owner_.size() + services_.size(); }

 private:
  void ApplyToService(const ObjectPtr& before, const ObjectPtr& after);
  const Selector& OfOwner(const Object& pod) const;

  absl::flat_hash_map<std::string, Selector> by_owner_;
  // The Services' selectors, by the namespace and one label that a selector asks for, and then by
  // the Service's name.
  absl::flat_hash_map<std::string, absl::btree_map<std::string, Selector>> services_;
  const Selector none_;
  Selector joined_;  // The latest result of For().
};

}  // namespace pinnace::scheduler
