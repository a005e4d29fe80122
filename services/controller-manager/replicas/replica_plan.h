#pragma once

#include <optional>
#include <vector>

#include <absl/time/time.h>

#include "libs/object/object_table.h"
#include "pinnace/v1/replication.pb.h"
#include "services/controller-manager/replicas/owned_pods.h"
#include "services/controller-manager/replicas/replica_spec.h"
#include "services/controller-manager/shared/creation_pacer.h"
#include "services/controller-manager/shared/refusal.h"

namespace pinnace::controller_manager {

// All that a set's next step depends on.
struct ReplicaView {
  const Object& set;
  const ReplicaSpec& spec;
  const OwnedPods& pods;
  std::vector<ObjectPtr> orphans;  // Those that the selector matches.
  // The pods of all sets with the same controller, this one included; none if it has no
  // controller. Needed only when there are too many pods.
  std::vector<const OwnedPods*> related;
  CreationPacer::Allowance allowance;
  std::optional<Refusal> refusal;      // Present if the set's last create or delete was refused.
  const ObjectTable* nodes = nullptr;  // Needed only to keep the spread.
};

struct ReplicaPlan {
  std::vector<ObjectPtr> adopt;
  std::vector<ObjectPtr> release;
  int create = 0;
  std::vector<ObjectPtr> remove;
  std::vector<ObjectPtr> evict;
  // If it has changed. On the wire, this is a ReplicationControllerStatus too.
  std::optional<v1::ReplicaSetStatus> status;
  std::optional<absl::Duration> again_after;
};

// Orphans come first, alone: another set may win them, so only afterwards is it known how many
// pods are missing. Otherwise strays are released, and pods are created or removed until the count
// is right. Pods are never changed to follow the template. A set that is being deleted only reports
// its status, which describes the pods as they are before the plan is carried out.
//
// A pod that is leaving is replaced as if it were gone, and evicted once enough others are
// available.
ReplicaPlan PlanReplicas(const ReplicaView& view, absl::Time now);

}  // namespace pinnace::controller_manager
