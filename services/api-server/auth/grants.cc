#include "services/api-server/auth/grants.h"

#include <functional>

#include "libs/object/well_known.h"

namespace pinnace::api_server {
namespace {

std::vector<Grant> MakeGrants() {
  using enum Identity::Role;
  using enum Grant::Verb;
  using enum Grant::Scope;
  constexpr Subresource kStatus = Subresource::kStatus;
  return {
      {kAdmin, nullptr, kAnything},
      {kApiServer, nullptr, kAnything},

      // The garbage collector deletes objects of any kind, and edits their owners and finalizers.
      // redaction.h narrows this grant for Secrets and ConfigMaps.
      {kControllerManager, nullptr, kRead | kUpdate | kDelete, {kStatus}},
      {kControllerManager, &kinds::kPod, kCreate, {Subresource::kEviction}},
      {kControllerManager, &kinds::kNamespace, /*verbs=*/0, {Subresource::kFinalize}},
      {kControllerManager, &kinds::kEvent, kCreate},
      {kControllerManager, &kinds::kEndpointSlice, kCreate},
      {kControllerManager, &kinds::kReplicaSet, kCreate},
      {kControllerManager, &kinds::kControllerRevision, kCreate},
      {kControllerManager, &kinds::kPersistentVolumeClaim, kCreate},
      {kControllerManager, &kinds::kLease, kCreate, {}, kOwnLease},

      {kScheduler, &kinds::kPod, kRead | kDelete, {kStatus, Subresource::kBinding}},
      {kScheduler, &kinds::kNode, kRead},
      {kScheduler, &kinds::kNamespace, kRead},
      {kScheduler, &kinds::kReplicaSet, kRead},
      {kScheduler, &kinds::kReplicationController, kRead},
      {kScheduler, &kinds::kStatefulSet, kRead},
      {kScheduler, &kinds::kService, kRead},
      {kScheduler, &kinds::kPersistentVolumeClaim, kRead},
      {kScheduler, &kinds::kPodDisruptionBudget, kRead},
      {kScheduler, &kinds::kEvent, kCreate | kUpdate},
      {kScheduler, &kinds::kLease, kRead},
      {kScheduler, &kinds::kLease, kCreate | kUpdate, {}, kOwnLease},

      {kAgent, &kinds::kPod, kRead | kDelete, {kStatus}, kOwnNodes},
      {kAgent, &kinds::kNode, kCreate | kUpdate, {kStatus}, kOwnNodes},
      {kAgent, &kinds::kLease, kRead | kCreate | kUpdate | kDelete, {}, kOwnNodes},
      {kAgent, &kinds::kEvent, kCreate | kUpdate},
      {kAgent, &kinds::kConfigMap, kRead, {}, kNamedByPods},
      {kAgent, &kinds::kSecret, kRead, {}, kNamedByPods},
      // An agent reads the claims to know which of its folders to keep.
      {kAgent, &kinds::kPersistentVolumeClaim, kRead},
      // The pod network needs routes to the other nodes, and the rules and names of Services.
      {kAgent, &kinds::kNode, kRead},
      {kAgent, &kinds::kService, kRead},
      {kAgent, &kinds::kEndpointSlice, kRead},
  };
}

}  // namespace

const std::vector<Grant>& BuiltInGrants() {
  static const auto* const grants = new std::vector<Grant>(MakeGrants());
  return *grants;
}

bool MayDoAnything(const Identity& caller) {
  return absl::c_any_of(BuiltInGrants(), [&](const Grant& grant) {
    return grant.role == caller.role && grant.kind == nullptr && grant.verbs == Grant::kAnything;
  });
}

absl::string_view OwnLeaseNameOf(const Identity& component) {
  if (component.role == Identity::Role::kScheduler) return kSchedulerName;
  return kControllerManagerName;
}

bool HostsNode(const Identity& agent, absl::string_view node) {
  return absl::c_binary_search(agent.nodes, node, std::less<>());
}

}  // namespace pinnace::api_server
