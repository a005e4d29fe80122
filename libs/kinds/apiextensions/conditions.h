#pragma once

#include <absl/strings/string_view.h>
#include <absl/time/time.h>

#include "pinnace/apiextensions/v1/custom_resource_definition.pb.h"

// The status of a CustomResourceDefinition, as Kubernetes' naming, establishing and approval
// controllers leave it once they have settled.
//
//   SettleStatus(names_of_the_other_definitions, now, definition);
//   if (IsEstablished(definition)) ...  // Serve the kind, under status.acceptedNames.
namespace pinnace {

inline constexpr char kNamesAcceptedCondition[] = "NamesAccepted";
inline constexpr char kEstablishedCondition[] = "Established";
inline constexpr char kTerminatingCondition[] = "Terminating";
inline constexpr char kApprovalCondition[] = "KubernetesAPIApprovalPolicyConformant";

// The status.acceptedNames of the other definitions of one API group.
class TakenNames {
 public:
  virtual ~TakenNames() = default;

  // Whether one of them holds `name` as its plural, its singular or a short name.
  virtual bool HasResourceName(absl::string_view name) const = 0;
  // Whether one of them holds `name` as its kind or its list kind.
  virtual bool HasKindName(absl::string_view name) const = 0;
};

// Sets status.acceptedNames, and the conditions NamesAccepted, Established and, in a group of
// Kubernetes' own, KubernetesAPIApprovalPolicyConformant.
//
// Each name that is free is accepted, even if another is not; the short names go together. A
// definition is established when all are accepted and its webhook's caBundle, if any, can be read.
// It then stays established. A second call with the same names changes nothing, whatever the time.
void SettleStatus(const TakenNames& others, absl::Time now,
                  apiextensions::v1::CustomResourceDefinition& definition);

bool IsEstablished(const apiextensions::v1::CustomResourceDefinition& definition);

// How far the deletion of a definition's objects has come.
enum class InstanceDeletion { kPending, kInProgress, kCompleted };

// Sets the condition Terminating, which is true until the deletion is completed.
void SetTerminating(InstanceDeletion stage, absl::Time now,
                    apiextensions::v1::CustomResourceDefinition& definition);

}  // namespace pinnace
