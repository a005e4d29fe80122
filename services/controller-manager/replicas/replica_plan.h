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
  // The orphaned pods that the set's selector matches.
  std::vector<ObjectPtr> orphans;
  // The pods of all sets that have the same controller, this set included. Empty if the set has no
  // controller. The plan needs them only when the set has too many pods.
  std::vector<const OwnedPods*> related;
  CreationPacer::Allowance allowance;
  std::optional<Refusal> refusal;  // Present if the set's last create or delete was refused.
  // The plan needs the nodes only to scale down a set that has the annotation keep-spread.
  const ObjectTable* nodes = nullptr;
};

struct ReplicaPlan {
  std::vector<ObjectPtr> adopt;
  std::vector<ObjectPtr> release;
  int create = 0;  // How many pods to create.
  std::vector<ObjectPtr> remove;
  std::vector<ObjectPtr> evict;
  // The new status, if it has changed. A ReplicationControllerStatus has the same wire format.
  std::optional<v1::ReplicaSetStatus> status;
  std::optional<absl::Duration> again_after;
};

// Plans one sync of a ReplicaSet or a ReplicationController.
//
// If there are orphans, the plan only adopts them: another set may get them first, so only the next
// sync can know how many pods are missing. Otherwise strays are released, and pods are created or
// removed until the count is right. Pods are never changed to follow the template. A set that is
// being deleted only reports its status. The status describes the pods as they are before the plan
// is carried out.
//
// A pod whose eviction is pending is replaced as if it were gone, and evicted once enough others
// are available.
ReplicaPlan PlanReplicas(const ReplicaView& view, absl::Time now);

}  // namespace pinnace::controller_manager
