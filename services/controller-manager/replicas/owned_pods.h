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

// The active pods that one set controls. It keeps its counts as pods come and go, so that a look
// at a set costs the same however large the set is, unless victims have to be chosen.
//
// A pod that the selector matches is a replica; any other is a stray, and is not counted.
class OwnedPods {
 public:
  struct Replica {
    PodView view;
    int round = 0;  // The CreationPacer's, when the pod appeared.
    bool fully_labeled = false;
  };
  struct Availability {
    int available = 0;
    std::optional<absl::Duration> next;  // How long until one more is.
  };

  // All pods must be added under the same selector and template labels.
  void Add(const ObjectPtr& pod, const ReplicaSpec& spec, int round = 0);
  // Returns what it knew of the pod, if that was a replica.
  std::optional<Replica> Remove(const Object& pod);

  int count() const { return static_cast<int>(replicas_.size()); }
  int fully_labeled() const { return fully_labeled_; }
  int ready() const { return ready_; }
  Availability AvailableAt(absl::Time now, absl::Duration min_ready) const;

  // The replicas whose eviction waits for their replacement, by name.
  const absl::btree_map<absl::string_view, ObjectPtr>& leaving() const { return leaving_; }
  // The others, in no particular order.
  std::vector<const PodView*> Views() const;
  // By name.
  const absl::btree_map<absl::string_view, ObjectPtr>& strays() const { return strays_; }

 private:
  void Count(const Replica& replica, int change);

  // Each key is a view of the name in its value.
  absl::flat_hash_map<absl::string_view, Replica> replicas_;
  absl::btree_map<absl::string_view, ObjectPtr> strays_;
  absl::btree_map<absl::string_view, ObjectPtr> leaving_;
  int fully_labeled_ = 0;
  int ready_ = 0;
  absl::btree_map<int64_t, int> ready_by_second_;
};

}  // namespace pinnace::controller_manager
