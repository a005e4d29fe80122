#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "libs/catalog/kind_version.h"
#include "libs/kinds/common/metadata_validation.h"
#include "libs/kinds/common/table_columns.h"
#include "libs/kinds/common/typed_rules.h"
#include "libs/kinds/core/pod_admission.h"
#include "libs/object/names.h"
#include "pinnace/v1/priority_class.pb.h"

namespace pinnace {
namespace {

constexpr int32_t kHighestUserPriority = 1'000'000'000;

class PriorityClassRules final : public TypedRules<v1::PriorityClass> {
  void SetDefaults(v1::PriorityClass& priority_class) const override {
    if (!priority_class.has_preemption_policy()) {
      priority_class.set_preemption_policy(kPreemptLowerPriority);
    }
  }

  void PrepareForCreate(v1::PriorityClass& priority_class) const override {
    priority_class.mutable_metadata()->set_generation(1);
  }

  void Validate(const v1::PriorityClass& priority_class, FieldErrors& errors) const override {
    ValidateMetadata(priority_class.metadata(), Scope::kCluster, CheckDnsSubdomain, errors);
    const std::string& name = priority_class.metadata().name();
    if (absl::StartsWith(name, "system-")) {
      const std::optional<PriorityGrant> built_in = FindBuiltInPriorityClass(name);
      if (!built_in || built_in->priority != priority_class.value() ||
          priority_class.global_default()) {
        errors.Forbidden(FieldPath("metadata.name"),
                         "names that start with 'system-' are for the built-in classes, whose "
                         "value and globalDefault are fixed");
      }
    } else if (priority_class.value() > kHighestUserPriority) {
      errors.Forbidden(FieldPath("value"), absl::StrCat("must be at most ", kHighestUserPriority));
    }
    ValidateRequiredChoice(priority_class.preemption_policy(), {kPreemptLowerPriority, "Never"},
                           FieldPath("preemptionPolicy"), errors);
  }

  void ValidateUpdate(const v1::PriorityClass& priority_class, const v1::PriorityClass& old,
                      FieldErrors& errors) const override {
    if (priority_class.value() != old.value()) {
      errors.Forbidden(FieldPath("value"), "cannot be changed; delete the class and make it anew");
    }
    ValidateUnchanged(priority_class.preemption_policy() == old.preemption_policy(),
                      FieldPath("preemptionPolicy"), errors);
  }

  std::vector<Column> Columns() const override {
    return {kNameColumn,
            {.name = "Value", .description = "The priority that it gives.", .integer = true},
            {"Global-Default", "Whether pods that name no class get this one."},
            kAgeColumn,
            {"PreemptionPolicy", "Whether its pods preempt others."}};
  }

  std::vector<std::string> Cells(const v1::PriorityClass& priority_class,
                                 absl::Time now) const override {
    return {priority_class.metadata().name(), absl::StrCat(priority_class.value()),
            priority_class.global_default() ? "true" : "false",
            AgeCell(priority_class.metadata().creation_timestamp(), now),
            priority_class.preemption_policy()};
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
