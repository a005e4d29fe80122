#include "services/api-server/registry/roles.h"

#include <algorithm>

#include <absl/strings/str_cat.h>

#include "libs/kinds/built_in.h"
#include "libs/object/errors.h"
#include "libs/object/kind_set.h"
#include "libs/object/well_known.h"
#include "libs/object/wire.h"
#include "libs/views/scale.h"
#include "pinnace/v1/meta.pb.h"
#include "services/api-server/registry/plan_write.h"

namespace pinnace::api_server {
namespace {

using Role = Identity::Role;

struct Verb {
  unsigned bit;
  absl::string_view words;
};

enum : unsigned {
  kRead = 1U << 0,
  kCreate = 1U << 1,
  kUpdate = 1U << 2,
  kSetStatus = 1U << 3,
  kScale = 1U << 4,
  kFinalize = 1U << 5,
  kDelete = 1U << 6,
  kBind = 1U << 7,
  kEvict = 1U << 8,
  kAnything = ~0U,
};

enum class Scope {
  kAll,
  kOwnLease,     // The component's Lease in kube-system.
  kOwnNodes,     // An agent's Nodes, their Leases in kube-node-lease, and the Pods bound to them.
  kNamedByPods,  // What those Pods name. It takes the Pods to tell, so named_by_pods.h decides.
};

struct Grant {
  Role role;
  const Kind* kind;  // Null for every kind.
  unsigned verbs;
  Scope scope = Scope::kAll;
};

constexpr Grant kGrants[] = {
    {Role::kAdmin, nullptr, kAnything},
    {Role::kApiServer, nullptr, kAnything},

    // The garbage collector deletes objects of any kind, and edits their owners and finalizers.
    // outlines.h narrows this for Secrets and ConfigMaps.
    {Role::kControllerManager, nullptr, kRead | kUpdate | kSetStatus | kDelete},
    {Role::kControllerManager, &kinds::kPod, kCreate | kEvict},
    {Role::kControllerManager, &kinds::kNamespace, kFinalize},
    {Role::kControllerManager, &kinds::kEvent, kCreate},
    {Role::kControllerManager, &kinds::kEndpointSlice, kCreate},
    {Role::kControllerManager, &kinds::kReplicaSet, kCreate},
    {Role::kControllerManager, &kinds::kControllerRevision, kCreate},
    {Role::kControllerManager, &kinds::kPersistentVolumeClaim, kCreate},
    {Role::kControllerManager, &kinds::kLease, kCreate, Scope::kOwnLease},

    {Role::kScheduler, &kinds::kPod, kRead | kBind | kSetStatus | kDelete},
    {Role::kScheduler, &kinds::kNode, kRead},
    {Role::kScheduler, &kinds::kNamespace, kRead},
    {Role::kScheduler, &kinds::kReplicaSet, kRead},
    {Role::kScheduler, &kinds::kReplicationController, kRead},
    {Role::kScheduler, &kinds::kStatefulSet, kRead},
    {Role::kScheduler, &kinds::kService, kRead},
    {Role::kScheduler, &kinds::kPersistentVolumeClaim, kRead},
    {Role::kScheduler, &kinds::kPodDisruptionBudget, kRead},
    {Role::kScheduler, &kinds::kEvent, kCreate | kUpdate},
    {Role::kScheduler, &kinds::kLease, kRead},
    {Role::kScheduler, &kinds::kLease, kCreate | kUpdate, Scope::kOwnLease},

    {Role::kAgent, &kinds::kPod, kRead | kSetStatus | kDelete, Scope::kOwnNodes},
    {Role::kAgent, &kinds::kNode, kCreate | kUpdate | kSetStatus, Scope::kOwnNodes},
    {Role::kAgent, &kinds::kLease, kRead | kCreate | kUpdate | kDelete, Scope::kOwnNodes},
    {Role::kAgent, &kinds::kEvent, kCreate | kUpdate},
    {Role::kAgent, &kinds::kConfigMap, kRead, Scope::kNamedByPods},
    {Role::kAgent, &kinds::kSecret, kRead, Scope::kNamedByPods},
    {Role::kAgent, &kinds::kPersistentVolumeClaim, kRead},  // To know which folders to keep.
    // For the pod network: routes to the other nodes, and the rules and names of Services.
    {Role::kAgent, &kinds::kNode, kRead},
    {Role::kAgent, &kinds::kService, kRead},
    {Role::kAgent, &kinds::kEndpointSlice, kRead},
};

bool Covers(const Grant& grant, const Identity& caller, const Kind& kind, unsigned verb) {
  return grant.role == caller.role && (grant.kind == nullptr || grant.kind == &kind) &&
         (grant.verbs & verb) != 0;
}

bool Hosts(const Identity& agent, absl::string_view node) {
  return std::binary_search(agent.nodes.begin(), agent.nodes.end(), node, std::less<>());
}

bool InScope(Scope scope, const Identity& caller, const Kind& kind, const ObjectKey& key,
             const ObjectPtr& object) {
  if (scope == Scope::kAll) return true;
  if (scope == Scope::kNamedByPods) return false;
  if (scope == Scope::kOwnLease) {
    return key.ns == kSystemNamespace &&
           key.name == (caller.role == Role::kScheduler ? kSchedulerName : kControllerManagerName);
  }
  // An agent must be able to learn that one of its pods is gone.
  if (&kind == &kinds::kPod) return !object || Hosts(caller, object->node_name());
  return Hosts(caller, key.name) && (&kind != &kinds::kLease || key.ns == kNodeLeaseNamespace);
}

absl::Status Refusal(const Identity& caller, absl::string_view action, const Kind& kind,
                     absl::string_view name) {
  return ForbiddenError(
      kind, name,
      absl::StrCat("User \"", caller.name, "\" cannot ", action, " resource \"", kind.plural, "\"",
                   caller.role == Role::kAgent ? ": an agent looks after its own nodes only" : ""));
}

absl::Status Authorize(const Identity& caller, const Verb& verb, const Kind& kind,
                       const ObjectKey& key, const ObjectPtr& object) {
  if (absl::Status status = CheckAuthenticated(caller); !status.ok()) return status;
  for (const Grant& grant : kGrants) {
    if (Covers(grant, caller, kind, verb.bit) && InScope(grant.scope, caller, kind, key, object)) {
      return absl::OkStatus();
    }
  }
  return Refusal(caller, verb.words, kind, key.name);
}

Verb VerbOf(const WriteContext& context) {
  const Write::Action& action = context.write.action;
  if (std::holds_alternative<Write::Create>(action)) return {kCreate, "create"};
  if (std::holds_alternative<Write::Delete>(action)) return {kDelete, "delete"};
  if (std::holds_alternative<Write::Bind>(action)) return {kBind, "bind"};
  if (std::holds_alternative<Write::Evict>(action)) return {kEvict, "evict"};
  switch (SubresourceOf(context.write)) {
    case Subresource::kStatus:
      return {kSetStatus, "update the status of"};
    case Subresource::kScale:
      return {kScale, "scale"};
    case Subresource::kFinalize:
      return {kFinalize, "finalize"};
    case Subresource::kNone:
      break;
  }
  return {kUpdate, "update"};
}

// False if the selection reaches beyond the agent's nodes.
bool NarrowToOwnNodes(const Identity& agent, Selection& selection) {
  if (selection.kind == &kinds::kLease) {
    if (selection.ns.empty()) selection.ns = kNodeLeaseNamespace;
    if (selection.ns != kNodeLeaseNamespace) return false;
  }
  if (selection.nodes.empty()) selection.nodes = agent.nodes;
  return !selection.nodes.empty() &&
         std::all_of(selection.nodes.begin(), selection.nodes.end(),
                     [&agent](const std::string& node) { return Hosts(agent, node); });
}

bool ChangesMetadata(const Object& current, const WritePlan& plan) {
  constexpr int kBookkeeping[] = {v1::ObjectMeta::kManagedFieldsFieldNumber};
  const absl::string_view planned = wire::Bytes(plan.bytes, {kMetadataField});
  return planned != current.metadata_bytes() &&
         wire::Without(planned, kBookkeeping) !=
             wire::Without(current.metadata_bytes(), kBookkeeping);
}

// Adds the permission, confined as InScope() and NarrowToOwnNodes() would confine it.
void AddInScope(Scope scope, const Identity& caller, Permission permission,
                std::vector<Permission>& permissions) {
  if (scope == Scope::kOwnLease) {
    permission.ns = kSystemNamespace;
    permission.names = {caller.role == Role::kScheduler ? kSchedulerName : kControllerManagerName};
  } else if (scope == Scope::kNamedByPods) {
    if (caller.nodes.empty()) return;
    permission.needs_name = true;
    permission.proviso = "an agent reads, by name, only those that its nodes' pods name";
  } else if (scope != Scope::kAll) {
    if (caller.nodes.empty()) return;
    if (permission.kind == &kinds::kLease) permission.ns = kNodeLeaseNamespace;
    const bool named_after_nodes =
        permission.kind == &kinds::kNode || permission.kind == &kinds::kLease;
    if (named_after_nodes && permission.verbs.front() != "list") {
      permission.names = caller.nodes;
    } else {
      permission.proviso = "an agent looks after its own nodes only";
    }
  }
  permissions.push_back(std::move(permission));
}

void AddPermissions(const Grant& grant, const Identity& caller, const Kind& kind,
                    std::vector<Permission>& permissions) {
  const auto add = [&](unsigned verb, absl::string_view part, std::vector<std::string> words) {
    if (!Covers(grant, caller, kind, verb)) return;
    AddInScope(grant.scope, caller, {&kind, part, std::move(words)}, permissions);
  };
  add(kRead, "", {"get"});
  add(kRead, "", {"list", "watch"});
  add(kCreate, "", {"create"});
  add(kUpdate, "", {"update", "patch"});
  add(kDelete, "", {"delete"});
  if ((grant.verbs & kRead) != 0) add(kDelete, "", {"deletecollection"});
  if (BuiltInCatalog().StorageVersionOf(kind).HasStatusSubresource()) add(kRead, "status", {"get"});
  if (BuiltInCatalog().StorageVersionOf(kind).HasStatusSubresource()) {
    add(kSetStatus, "status", {"update", "patch"});
  }
  if (IsScalable(kind)) add(kRead, "scale", {"get"});
  if (IsScalable(kind)) add(kScale, "scale", {"update", "patch"});
  add(kFinalize, "finalize", {"update"});
  add(kBind, "binding", {"create"});
  add(kEvict, "eviction", {"create"});
}

}  // namespace

absl::Status CheckAuthenticated(const Identity& caller) {
  if (caller.role != Role::kAnonymous) return absl::OkStatus();
  return absl::UnauthenticatedError(
      "Unauthorized: send the cluster's token or a client certificate");
}

absl::Status AuthorizeGet(const Identity& caller, const Kind& kind, const ObjectKey& key,
                          const ObjectPtr& object) {
  return Authorize(caller, {kRead, "get"}, kind, key, object);
}

absl::Status AuthorizeSelection(const Identity& caller, Selection& selection) {
  if (absl::Status status = CheckAuthenticated(caller); !status.ok()) return status;
  if (selection.kind == nullptr) return BadRequestError("the kind is required");
  for (const Grant& grant : kGrants) {
    if (!Covers(grant, caller, *selection.kind, kRead)) continue;
    if (grant.scope == Scope::kAll ||
        (grant.scope == Scope::kOwnNodes && NarrowToOwnNodes(caller, selection))) {
      return absl::OkStatus();
    }
  }
  return Refusal(caller, "list", *selection.kind, "");
}

absl::Status AuthorizeWrite(const Identity& caller, const WriteContext& context) {
  return Authorize(caller, VerbOf(context), context.kind, context.key, context.current);
}

absl::Status AuthorizePlan(const Identity& caller, const WriteContext& context,
                           const WritePlan& plan) {
  // An update or an apply may have turned out to create the object.
  if (!context.current) {
    return Authorize(caller, {kCreate, "create"}, context.kind, context.key, nullptr);
  }
  if (caller.role == Role::kAgent && &context.kind == &kinds::kPod &&
      SubresourceOf(context.write) == Subresource::kStatus &&
      ChangesMetadata(*context.current, plan)) {
    return ForbiddenError(context.kind, context.key.name,
                          "an agent cannot change a pod's metadata through its status");
  }
  return absl::OkStatus();
}

std::vector<Permission> PermissionsOf(const Identity& caller) {
  std::vector<Permission> permissions;
  for (const Grant& grant : kGrants) {
    if (grant.role != caller.role) continue;
    if (grant.kind == nullptr && grant.verbs == kAnything) return {{.verbs = {"*"}}};
    for (const Kind* kind : BuiltInKinds()) AddPermissions(grant, caller, *kind, permissions);
  }
  return permissions;
}

}  // namespace pinnace::api_server
