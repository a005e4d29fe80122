#pragma once

#include <optional>
#include <string>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "services/api-server/write/plan.h"
#include "services/api-server/write/request.h"

namespace pinnace::api_server {

// Customises how the registry stores or deletes one kind, as a strategy does in Kubernetes'
// registry. Most kinds use this class as it is.
//
// What follows from an object alone is in its KindRules. What checks or changes an object depending
// on the rest of the cluster is an AdmissionPlugin.
class KindStrategy {
 public:
  virtual ~KindStrategy() = default;

  // Plans the deletion of `request.current`.
  virtual WritePlan PlanDelete(const WriteRequest& request, const Write::Delete& options) const;

  // Plans a write to a subresource that is an action and not a part of the object, such as a bind.
  virtual absl::StatusOr<WritePlan> PlanAction(const WriteRequest& request) const;

  // Whether something besides metadata.finalizers keeps a terminating object from being removed.
  virtual bool HasOtherFinalizers(const Message& /*object*/) const { return false; }

  // Returns what an ordinary update of `current` with `body` would store, if that can be told
  // without decoding either. Such an update is neither mutated nor validated.
  virtual std::optional<std::string> UpdateWithoutDecoding(const Object& /*current*/,
                                                           absl::string_view /*body*/) const {
    return std::nullopt;
  }

  // Records in the managedFields of `object` that the write's manager owns the fields that differ
  // from `old`, which is null for a new object.
  virtual void RecordManagedFields(const WriteRequest& request, const Message* old,
                                   Message& object) const;
};

// Returns the strategy of `kind`.
const KindStrategy& StrategyOf(const Kind& kind);

// The kinds that have a strategy of their own. Each is defined in the file of the kind's name.
const KindStrategy& CustomResourceDefinitionStrategy();
const KindStrategy& EventStrategy();
const KindStrategy& JobStrategy();
const KindStrategy& LeaseStrategy();
const KindStrategy& NamespaceStrategy();
const KindStrategy& PodStrategy();
const KindStrategy& ReplicationControllerStrategy();

}  // namespace pinnace::api_server
