#pragma once

#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/string_view.h>

#include "libs/client/identity.h"
#include "libs/client/write.h"
#include "libs/object/kind.h"

// The one table of what each built-in role may do. authorizer.h enforces it, and permissions.h
// describes it to a caller who asks.
namespace pinnace::api_server {

// The verbs that one role may use on the objects of one kind, within a scope.
struct Grant {
  // The bits of `verbs`.
  enum Verb : unsigned {
    kRead = 1U << 0,  // Get, list and watch, of the object and of its status or scale.
    kCreate = 1U << 1,
    kUpdate = 1U << 2,  // Update, patch and apply.
    kDelete = 1U << 3,
    kAnything = ~0U,  // Every verb, and every subresource.
  };

  enum class Scope {
    kAll,
    kOwnLease,     // The component's Lease in kube-system.
    kOwnNodes,     // An agent's Nodes, their Leases in kube-node-lease, and the Pods bound to them.
    kNamedByPods,  // The objects that the Pods on an agent's nodes name: see named_by_pods.h.
  };

  Identity::Role role;
  const Kind* kind;  // Null for every kind.
  unsigned verbs = 0;
  std::vector<Subresource> writable_subresources;
  Scope scope = Scope::kAll;

  bool AppliesTo(const Identity& caller, const Kind& asked) const {
    return role == caller.role && (kind == nullptr || kind == &asked);
  }
  bool Allows(Verb verb) const { return (verbs & verb) != 0; }
  bool AllowsWriting(Subresource subresource) const {
    return verbs == kAnything || absl::c_linear_search(writable_subresources, subresource);
  }
};

// Returns the grants of all built-in roles. A request is allowed if any one of them covers it.
const std::vector<Grant>& BuiltInGrants();

// Whether the caller may do anything to every kind, as an administrator may.
bool MayDoAnything(const Identity& caller);

// Returns the name of the Lease that Scope::kOwnLease means for `component`.
absl::string_view OwnLeaseNameOf(const Identity& component);

// Whether `node` is one of the agent's own nodes.
bool HostsNode(const Identity& agent, absl::string_view node);

}  // namespace pinnace::api_server
