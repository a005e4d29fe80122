#include "libs/kinds/apiextensions/conditions.h"

#include <optional>
#include <string>
#include <vector>

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "libs/base/text.h"
#include "libs/kinds/apiextensions/approval.h"
#include "libs/kinds/apiextensions/webhook_client_config.h"
#include "libs/object/conditions.h"
#include "libs/object/encode.h"

namespace pinnace {
namespace {

using apiextensions::v1::CustomResourceDefinition;
using apiextensions::v1::CustomResourceDefinitionNames;

struct NameConflict {
  absl::string_view reason;  // "PluralConflict"
  std::string message;
};

// The names that a definition cannot newly take: those of the others, and its own. So it cannot
// add its plural as a short name later, though it may ask for both at once.
class UsedNames {
 public:
  UsedNames(const TakenNames& others, const CustomResourceDefinitionNames& own)
      : others_(others),
        own_(own),
        own_short_(own.short_names().begin(), own.short_names().end()) {}

  bool IsOwnShortName(absl::string_view name) const { return own_short_.contains(name); }
  bool HasResourceName(absl::string_view name) const {
    return name == own_.plural() || name == own_.singular() || IsOwnShortName(name) ||
           others_.HasResourceName(name);
  }
  bool HasKindName(absl::string_view name) const {
    return name == own_.kind() || name == own_.list_kind() || others_.HasKindName(name);
  }

 private:
  const TakenNames& others_;
  const CustomResourceDefinitionNames& own_;
  absl::flat_hash_set<absl::string_view> own_short_;
};

std::string InUse(absl::string_view name) {
  return absl::StrCat("\"", name, "\" is already in use");
}

// Returns why the short names cannot be accepted, or an empty string if they can.
std::string ShortNamesConflict(const CustomResourceDefinitionNames& wanted, const UsedNames& used) {
  absl::flat_hash_set<absl::string_view> seen;
  std::vector<std::string> complaints;
  for (const std::string& name : wanted.short_names()) {
    if (used.IsOwnShortName(name) || !used.HasResourceName(name)) continue;
    if (seen.insert(name).second) complaints.push_back(InUse(name));
  }
  const std::string joined = absl::StrJoin(complaints, ", ");
  return complaints.size() > 1 ? absl::StrCat("[", joined, "]") : joined;
}

// Copies each wanted name that is free into `accepted`. Returns the last conflict, if any.
std::optional<NameConflict> AcceptFreeNames(const CustomResourceDefinitionNames& wanted,
                                            const UsedNames& used,
                                            CustomResourceDefinitionNames& accepted) {
  std::optional<NameConflict> conflict;
  const auto accept = [&conflict](const std::string& name, bool is_used, absl::string_view reason,
                                  std::string& held) {
    if (is_used && name != held) {
      conflict = {reason, InUse(name)};
    } else {
      held = name;
    }
  };
  accept(wanted.plural(), used.HasResourceName(wanted.plural()), "PluralConflict",
         *accepted.mutable_plural());
  accept(wanted.singular(), used.HasResourceName(wanted.singular()), "SingularConflict",
         *accepted.mutable_singular());
  if (const std::string message = ShortNamesConflict(wanted, used); !message.empty()) {
    conflict = {"ShortNamesConflict", message};
  } else {
    *accepted.mutable_short_names() = wanted.short_names();
  }
  accept(wanted.kind(), used.HasKindName(wanted.kind()), "KindConflict", *accepted.mutable_kind());
  accept(wanted.list_kind(), used.HasKindName(wanted.list_kind()), "ListKindConflict",
         *accepted.mutable_list_kind());
  *accepted.mutable_categories() = wanted.categories();
  return conflict;
}

// Accepts names until nothing changes, since a name that is given up may be wanted in another role.
std::optional<NameConflict> SettleNames(const CustomResourceDefinitionNames& wanted,
                                        const TakenNames& others,
                                        CustomResourceDefinitionNames& accepted) {
  while (true) {
    const CustomResourceDefinitionNames before = accepted;
    std::optional<NameConflict> conflict =
        AcceptFreeNames(wanted, UsedNames(others, before), accepted);
    if (!conflict || Encode(accepted) == Encode(before)) return conflict;
  }
}

ConditionState EstablishedState(const CustomResourceDefinition& definition, bool names_accepted) {
  if (!names_accepted) {
    return {kEstablishedCondition, kFalse, "NotAccepted", "not all names are accepted"};
  }
  if (!IsReadableCaBundle(definition.spec().conversion().webhook().client_config().ca_bundle())) {
    return {kEstablishedCondition, kFalse, "InvalidCABundle",
            "The conversion webhook CABundle is invalid"};
  }
  return {kEstablishedCondition, kTrue, "InitialNamesAccepted",
          "the initial names have been accepted"};
}

void SetApprovalCondition(absl::Time now, CustomResourceDefinition& definition) {
  const absl::string_view annotation = ApprovalAnnotationOf(definition);
  const auto set = [&](absl::string_view status, absl::string_view reason,
                       const std::string& message) {
    SetCondition(*definition.mutable_status()->mutable_conditions(),
                 {kApprovalCondition, status, reason, message}, now);
  };
  switch (ApprovalOf(definition)) {
    case Approval::kNotNeeded:
      break;
    case Approval::kApproved:
      set(kTrue, "ApprovedAnnotation", absl::StrCat("approved in ", annotation));
      break;
    case Approval::kBypassed:
      set(kFalse, "UnapprovedAnnotation", "not approved: " + QuotedExcerpt(annotation));
      break;
    case Approval::kMissing:
      set(kFalse, "MissingAnnotation", kApprovalAdvice);
      break;
    case Approval::kInvalid:
      set(kFalse, "InvalidAnnotation", kApprovalAdvice);
      break;
  }
}

ConditionState TerminatingState(InstanceDeletion stage) {
  switch (stage) {
    case InstanceDeletion::kPending:
      return {kTerminatingCondition, kTrue, "InstanceDeletionPending",
              "CustomResourceDefinition marked for deletion; CustomResource deletion will begin "
              "soon"};
    case InstanceDeletion::kInProgress:
      return {kTerminatingCondition, kTrue, "InstanceDeletionInProgress",
              "CustomResource deletion is in progress"};
    case InstanceDeletion::kCompleted:
      break;
  }
  return {kTerminatingCondition, kFalse, "InstanceDeletionCompleted", "removed all instances"};
}

}  // namespace

void SettleStatus(const TakenNames& others, absl::Time now, CustomResourceDefinition& definition) {
  auto& status = *definition.mutable_status();
  const std::optional<NameConflict> conflict =
      SettleNames(definition.spec().names(), others, *status.mutable_accepted_names());
  ConditionState names = {kNamesAcceptedCondition, kTrue, "NoConflicts", "no conflicts found"};
  if (conflict) names = {kNamesAcceptedCondition, kFalse, conflict->reason, conflict->message};
  SetCondition(*status.mutable_conditions(), names, now);

  if (!IsEstablished(definition)) {
    SetCondition(*status.mutable_conditions(), EstablishedState(definition, !conflict), now);
  }
  SetApprovalCondition(now, definition);
}

bool IsEstablished(const CustomResourceDefinition& definition) {
  return IsConditionTrue(definition.status().conditions(), kEstablishedCondition);
}

void SetTerminating(InstanceDeletion stage, absl::Time now, CustomResourceDefinition& definition) {
  SetCondition(*definition.mutable_status()->mutable_conditions(), TerminatingState(stage), now);
}

}  // namespace pinnace
