#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>
#include <absl/strings/string_view.h>
#include <absl/time/time.h>

#include "services/controller-manager/replicas/replica_spec.h"
#include "services/controller-manager/shared/pod_view.h"

namespace pinnace::controller_manager {

// The active pods that one ReplicaSet or ReplicationController controls. The counts are kept up to
// date as pods come and go, so a sync costs the same however large the set is, unless victims have
// to be chosen.
//
// A pod that the set's selector matches is a replica. Any other is a stray, which is not counted
// and is to be released.
class OwnedPods {
 public:
  struct Replica {
    PodView view;
    int round = 0;               // The CreationPacer's round when the pod appeared.
    bool fully_labeled = false;  // Whether the pod has all the labels of the set's template.
  };
  struct Availability {
    int available = 0;
    std::optional<absl::Duration> next;  // How long until one more ready pod becomes available.
  };

  // All pods must be added under the same selector and template labels.
  void Add(const ObjectPtr& pod, const ReplicaSpec& spec, int round = 0);
  // Returns the pod's entry, or nothing if the pod was not a replica.
  std::optional<Replica> Remove(const Object& pod);

  int count() const { return static_cast<int>(replicas_.size()); }
  int fully_labeled() const { return fully_labeled_; }
  int ready() const { return ready_; }
  Availability AvailableAt(absl::Time now, absl::Duration min_ready) const;

  // The replicas whose eviction waits for their replacement, by name.
  const absl::btree_map<absl::string_view, ObjectPtr>& eviction_pending() const {
    return eviction_pending_;
  }
  // Returns the replicas that have no eviction pending, in no particular order.
  std::vector<const PodView*> Staying() const;
  // The strays, by name.
  const absl::btree_map<absl::string_view, ObjectPtr>& strays() const { return strays_; }

 private:
  // `change` is +1 for a replica that is added, and -1 for one that is removed.
  void UpdateCounts(const Replica& replica, int change);

  // Each key of `replicas_`, `strays_` and `eviction_pending_` points into its own pod's name.
  absl::flat_hash_map<absl::string_view, Replica> replicas_;
  absl::btree_map<absl::string_view, ObjectPtr> strays_;
  absl::btree_map<absl::string_view, ObjectPtr> eviction_pending_;  // A subset of `replicas_`.
  int fully_labeled_ = 0;
  int ready_ = 0;
  // How many ready replicas there are with each PodView::ready_since. No count is zero.
  absl::btree_map<int64_t, int> ready_by_second_;
};

}  // namespace pinnace::controller_manager
