#include "services/api-server/auth/authorizer.h"

#include <string>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/object/errors.h"
#include "libs/object/well_known.h"
#include "libs/object/wire.h"
#include "pinnace/v1/meta.pb.h"
#include "services/api-server/auth/grants.h"

namespace pinnace::api_server {
namespace {

// What a caller asks to do to one object.
struct Access {
  Grant::Verb verb;
  Subresource subresource;  // If this names a subresource that is written, `verb` does not count.
  const Kind& kind;
  const ObjectKey& key;
  const Object* object;  // The object that has the key, or null.
};

bool IsInScope(Grant::Scope scope, const Identity& caller, const Access& access) {
  const ObjectKey& key = access.key;
  switch (scope) {
    case Grant::Scope::kAll:
      return true;
    case Grant::Scope::kOwnLease:
      return key.ns == kSystemNamespace && key.name == OwnLeaseNameOf(caller);
    case Grant::Scope::kOwnNodes:
      if (&access.kind == &kinds::kPod) {
        // An agent must be able to learn that one of its pods is gone.
        return access.object == nullptr || HostsNode(caller, access.object->node_name());
      }
      if (&access.kind == &kinds::kLease && key.ns != kNodeLeaseNamespace) return false;
      return HostsNode(caller, key.name);
    case Grant::Scope::kNamedByPods:
      return false;  // This depends on the agent's pods, so ReadAccess decides.
  }
  return false;
}

// Returns the access as a refusal words it: cannot ACTION resource "pods".
std::string ActionInWords(const Access& access) {
  const Subresource subresource = access.subresource;
  if (subresource == Subresource::kScale) return "scale";
  if (subresource == Subresource::kFinalize) return "finalize";
  if (subresource == Subresource::kBinding) return "bind";
  if (subresource == Subresource::kEviction) return "evict";
  if (subresource != Subresource::kNone) {
    return absl::StrCat("update the ", subresource.name(), " of");
  }
  if (access.verb == Grant::kRead) return "get";
  if (access.verb == Grant::kCreate) return "create";
  if (access.verb == Grant::kDelete) return "delete";
  return "update";
}

absl::Status NotGrantedError(const Identity& caller, absl::string_view action, const Kind& kind,
                             absl::string_view name) {
  const bool is_agent = caller.role == Identity::Role::kAgent;
  return ForbiddenError(
      kind, name,
      absl::StrCat("User \"", caller.name, "\" cannot ", action, " resource \"", kind.plural, "\"",
                   is_agent ? ": an agent looks after its own nodes only" : ""));
}

absl::Status Authorize(const Identity& caller, const Access& access) {
  if (absl::Status status = CheckAuthenticated(caller); !status.ok()) return status;
  const bool writes_subresource = access.subresource != Subresource::kNone;
  for (const Grant& grant : BuiltInGrants()) {
    if (!grant.AppliesTo(caller, access.kind)) continue;
    const bool allows_action =
        writes_subresource ? grant.AllowsWriting(access.subresource) : grant.Allows(access.verb);
    if (allows_action && IsInScope(grant.scope, caller, access)) return absl::OkStatus();
  }
  return NotGrantedError(caller, ActionInWords(access), access.kind, access.key.name);
}

Grant::Verb VerbOf(const WriteRequest& request) {
  if (request.Is<Write::Create>()) return Grant::kCreate;
  if (request.Is<Write::Delete>()) return Grant::kDelete;
  return Grant::kUpdate;
}

// Narrows an agent's selection to the agent's own nodes, if it names none. Returns false if the
// selection reaches beyond those nodes.
bool NarrowToOwnNodes(const Identity& agent, Selection& selection) {
  if (selection.kind == &kinds::kLease) {
    if (selection.ns.empty()) selection.ns = kNodeLeaseNamespace;
    if (selection.ns != kNodeLeaseNamespace) return false;
  }
  if (selection.nodes.empty()) selection.nodes = agent.nodes;
  const auto is_own = [&agent](const std::string& node) { return HostsNode(agent, node); };
  return !selection.nodes.empty() && absl::c_all_of(selection.nodes, is_own);
}

absl::Status AuthorizeReadOfAllKinds(const Identity& caller) {
  const bool is_granted = absl::c_any_of(BuiltInGrants(), [&](const Grant& grant) {
    return grant.role == caller.role && grant.kind == nullptr && grant.Allows(Grant::kRead);
  });
  if (is_granted) return absl::OkStatus();
  return NotGrantedError(caller, "watch", Kind{.plural = "*"}, /*name=*/"");
}

// Whether the plan changes any of the metadata besides managedFields.
bool ChangesMetadata(const Object& current, const WritePlan& plan) {
  constexpr int kManagedFields[] = {v1::ObjectMeta::kManagedFieldsFieldNumber};
  const absl::string_view stored = current.metadata_bytes();
  const absl::string_view planned = wire::Bytes(plan.bytes, {kMetadataField});
  if (planned == stored) return false;
  return wire::Without(planned, kManagedFields) != wire::Without(stored, kManagedFields);
}

}  // namespace

absl::Status CheckAuthenticated(const Identity& caller) {
  if (caller.role != Identity::Role::kAnonymous) return absl::OkStatus();
  return absl::UnauthenticatedError(
      "Unauthorized: send the cluster's token or a client certificate");
}

absl::Status AuthorizeGet(const Identity& caller, const Kind& kind, const ObjectKey& key,
                          const ObjectPtr& object) {
  return Authorize(caller, {Grant::kRead, Subresource::kNone, kind, key, object.get()});
}

absl::Status AuthorizeSelection(const Identity& caller, Selection& selection) {
  if (absl::Status status = CheckAuthenticated(caller); !status.ok()) return status;
  if (selection.kind == nullptr) return AuthorizeReadOfAllKinds(caller);
  for (const Grant& grant : BuiltInGrants()) {
    if (!grant.AppliesTo(caller, *selection.kind) || !grant.Allows(Grant::kRead)) continue;
    if (grant.scope == Grant::Scope::kAll) return absl::OkStatus();
    if (grant.scope != Grant::Scope::kOwnNodes) continue;
    const bool is_within_own_nodes = NarrowToOwnNodes(caller, selection);
    if (is_within_own_nodes) return absl::OkStatus();
  }
  return NotGrantedError(caller, "list", *selection.kind, /*name=*/"");
}

absl::Status AuthorizeWrite(const WriteRequest& request) {
  return Authorize(request.caller, {VerbOf(request), request.subresource, request.kind, request.key,
                                    request.current.get()});
}

absl::Status AuthorizePlan(const WriteRequest& request, const WritePlan& plan) {
  // An update or an apply may have turned out to create the object.
  if (!request.current) {
    return Authorize(request.caller, {Grant::kCreate, Subresource::kNone, request.kind, request.key,
                                      /*object=*/nullptr});
  }
  const bool is_agents_pod_status = request.caller.role == Identity::Role::kAgent &&
                                    &request.kind == &kinds::kPod &&
                                    request.subresource == Subresource::kStatus;
  if (is_agents_pod_status && ChangesMetadata(*request.current, plan)) {
    return ForbiddenError(request.kind, request.key.name,
                          "an agent cannot change a pod's metadata through its status");
  }
  return absl::OkStatus();
}

}  // namespace pinnace::api_server
