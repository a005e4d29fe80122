#include "services/api-server/auth/permissions.h"

#include <utility>

#include "libs/object/well_known.h"
#include "services/api-server/auth/grants.h"

namespace pinnace::api_server {
namespace {

// Adds what `grant` allows on one subresource.
void DescribeSubresource(const Grant& grant, const Kind& kind, const SubresourceRow& row,
                         std::vector<Permission>& permissions) {
  // No grant covers a stream, such as a log: only a caller who may do anything gets those.
  if (!row.stream_kind.empty()) return;
  if (grant.Allows(Grant::kRead) && row.HasVerb("get")) {
    permissions.push_back({&kind, row.name, {"get"}});
  }
  if (!grant.AllowsWriting(Subresource(row.name))) return;
  std::vector<std::string> verbs;
  for (const char* verb : {"create", "update", "patch"}) {
    if (row.HasVerb(verb)) verbs.emplace_back(verb);
  }
  if (!verbs.empty()) permissions.push_back({&kind, row.name, std::move(verbs)});
}

// Returns what `grant` would allow on one kind if its scope were all objects.
std::vector<Permission> DescribeUnscoped(const Grant& grant, const KindVersion& served) {
  std::vector<Permission> permissions;
  const auto add = [&](std::vector<std::string> verbs) {
    permissions.push_back({.kind = &served.kind, .verbs = std::move(verbs)});
  };
  if (grant.Allows(Grant::kRead)) {
    add({"get"});
    add({"list", "watch"});
  }
  if (grant.Allows(Grant::kCreate)) add({"create"});
  if (grant.Allows(Grant::kUpdate)) add({"update", "patch"});
  if (grant.Allows(Grant::kDelete)) add({"delete"});
  if (grant.Allows(Grant::kDelete) && grant.Allows(Grant::kRead)) add({"deletecollection"});

  // The status is listed before the other subresources.
  const SubresourceRow* status = served.FindSubresource(Subresource::kStatus.name());
  if (status != nullptr) DescribeSubresource(grant, served.kind, *status, permissions);
  for (const SubresourceRow& row : served.subresources) {
    if (&row != status) DescribeSubresource(grant, served.kind, row, permissions);
  }
  return permissions;
}

void ConfineToOwnNodes(const Identity& agent, Permission& permission) {
  const bool is_lease = permission.kind == &kinds::kLease;
  if (is_lease) permission.ns = kNodeLeaseNamespace;
  const bool is_named_after_nodes = is_lease || permission.kind == &kinds::kNode;
  if (is_named_after_nodes && permission.verbs.front() != "list") {
    permission.names = agent.nodes;
  } else {
    permission.proviso = "an agent looks after its own nodes only";
  }
}

void ConfineToScope(Grant::Scope scope, const Identity& caller, Permission& permission) {
  switch (scope) {
    case Grant::Scope::kAll:
      break;
    case Grant::Scope::kOwnLease:
      permission.ns = kSystemNamespace;
      permission.names = {std::string(OwnLeaseNameOf(caller))};
      break;
    case Grant::Scope::kOwnNodes:
      ConfineToOwnNodes(caller, permission);
      break;
    case Grant::Scope::kNamedByPods:
      permission.needs_name = true;
      permission.proviso = "an agent reads, by name, only those that its nodes' pods name";
      break;
  }
}

}  // namespace

std::vector<Permission> PermissionsOf(const Identity& caller, const Catalog& catalog) {
  if (MayDoAnything(caller)) return {Permission{.verbs = {"*"}}};
  const std::vector<const Kind*> kinds = catalog.Kinds();
  std::vector<Permission> permissions;
  for (const Grant& grant : BuiltInGrants()) {
    const bool needs_nodes =
        grant.scope == Grant::Scope::kOwnNodes || grant.scope == Grant::Scope::kNamedByPods;
    if (needs_nodes && caller.nodes.empty()) continue;
    for (const Kind* kind : kinds) {
      if (!grant.AppliesTo(caller, *kind)) continue;
      for (Permission& permission : DescribeUnscoped(grant, *catalog.Find(*kind))) {
        ConfineToScope(grant.scope, caller, permission);
        permissions.push_back(std::move(permission));
      }
    }
  }
  return permissions;
}

}  // namespace pinnace::api_server
