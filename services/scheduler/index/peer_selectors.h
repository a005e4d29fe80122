#pragma once

#include <string>

#include <absl/container/flat_hash_map.h>

#include "libs/api/object.h"
#include "libs/api/selector.h"

namespace pinnace::scheduling {

// Says which pods are a pod's peers, to be spread apart by default: those that its ReplicaSet or
// ReplicationController selects. Kubernetes also heeds StatefulSets and Services, whose selectors
// belong here once those kinds are served.
class PeerSelectors {
 public:
  // Takes a change to a ReplicaSet or a ReplicationController. Either may be null.
  void Apply(const ObjectPtr& before, const ObjectPtr& after);

  // Empty for a pod without peers. As in Kubernetes, the owner is found by kind and name.
  const Selector& For(const Object& pod) const;

  size_t size() const { return by_owner_.size(); }

 private:
  absl::flat_hash_map<std::string, Selector> by_owner_;
  const Selector none_;
};

}  // namespace pinnace::scheduling
