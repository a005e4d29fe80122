#include <string>
#include <vector>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "libs/catalog/kind_version.h"
#include "libs/kinds/common/cells.h"
#include "libs/kinds/common/metadata_validation.h"
#include "libs/kinds/common/typed_rules.h"
#include "libs/kinds/core/pod_admission.h"
#include "libs/object/names.h"
#include "pinnace/v1/priority_class.pb.h"

namespace pinnace {
namespace {

constexpr int32_t kHighestUserPriority = 1'000'000'000;

class PriorityClassRules final : public TypedRules<v1::PriorityClass> {
  void SetDefaults(v1::PriorityClass& priority) const override {
    if (!priority.has_preemption_policy()) priority.set_preemption_policy(kPreemptLowerPriority);
  }

  void PrepareForCreate(v1::PriorityClass& priority) const override {
    priority.mutable_metadata()->set_generation(1);
  }

  void Validate(const v1::PriorityClass& priority, FieldErrors& errors) const override {
    ValidateMetadata(priority.metadata(), Scope::kCluster, CheckDnsSubdomain, errors);
    const std::string& name = priority.metadata().name();
    if (absl::StartsWith(name, "system-")) {
      const std::optional<PriorityGrant> built_in = FindBuiltInPriorityClass(name);
      if (!built_in || built_in->priority != priority.value() || priority.global_default()) {
        errors.Forbidden(FieldPath("metadata.name"),
                         "names that start with 'system-' are for the built-in classes, whose "
                         "value and globalDefault are fixed");
      }
    } else if (priority.value() > kHighestUserPriority) {
      errors.Forbidden(FieldPath("value"), absl::StrCat("must be at most ", kHighestUserPriority));
    }
    ValidateRequiredChoice(priority.preemption_policy(), {kPreemptLowerPriority, "Never"},
                           FieldPath("preemptionPolicy"), errors);
  }

  void ValidateUpdate(const v1::PriorityClass& priority, const v1::PriorityClass& old,
                      FieldErrors& errors) const override {
    if (priority.value() != old.value()) {
      errors.Forbidden(FieldPath("value"), "cannot be changed; delete the class and make it anew");
    }
    ValidateUnchanged(priority.preemption_policy() == old.preemption_policy(),
                      FieldPath("preemptionPolicy"), errors);
  }

  std::vector<Column> Columns() const override {
    return {kNameColumn,
            {.name = "Value", .description = "The priority that it gives.", .integer = true},
            {"Global-Default", "Whether pods that name no class get this one."},
            kAgeColumn,
            {"PreemptionPolicy", "Whether its pods preempt others."}};
  }

  std::vector<std::string> Cells(const v1::PriorityClass& priority, absl::Time now) const override {
    return {priority.metadata().name(), absl::StrCat(priority.value()),
            priority.global_default() ? "true" : "false",
            AgeCell(priority.metadata().creation_timestamp(), now), priority.preemption_policy()};
  }
};

}  // namespace

KindVersion ServePriorityClass() {
  static const PriorityClassRules rules;
  return {
      .kind = kinds::kPriorityClass,
      .rules = rules,
      .short_names = {"pc"},
  };
}

}  // namespace pinnace
