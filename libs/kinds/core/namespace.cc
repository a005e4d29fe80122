#include <string>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/catalog/kind_version.h"
#include "libs/kinds/common/metadata_validation.h"
#include "libs/kinds/common/subresources.h"
#include "libs/kinds/common/table_columns.h"
#include "libs/kinds/common/typed_rules.h"
#include "libs/object/names.h"
#include "libs/object/well_known.h"
#include "pinnace/v1/namespace.pb.h"

namespace pinnace {
namespace {

constexpr char kActive[] = "Active";
constexpr char kTerminating[] = "Terminating";

// Labels a namespace with its own name, so that a namespaceSelector can select it by name.
void LabelWithName(v1::ObjectMeta& metadata) {
  if (!metadata.name().empty()) (*metadata.mutable_labels())[kNamespaceNameLabel] = metadata.name();
}

class NamespaceRules final : public TypedRules<v1::Namespace> {
  void SetDefaults(v1::Namespace& ns) const override {
    LabelWithName(*ns.mutable_metadata());
    if (ns.status().phase().empty()) ns.mutable_status()->set_phase(kActive);
  }

  void PrepareForCreate(v1::Namespace& ns) const override {
    // The name may have been generated since the defaults were set.
    LabelWithName(*ns.mutable_metadata());
    ns.clear_status();
    ns.mutable_status()->set_phase(kActive);
    if (!absl::c_linear_search(ns.spec().finalizers(), kNamespaceFinalizer)) {
      ns.mutable_spec()->add_finalizers(kNamespaceFinalizer);
    }
  }

  // An update keeps the old spec, which only the finalize subresource may change.
  void PrepareForUpdate(v1::Namespace& ns, const v1::Namespace& old) const override {
    ns.clear_spec();
    if (old.has_spec()) *ns.mutable_spec() = old.spec();
  }

  void Validate(const v1::Namespace& ns, FieldErrors& errors) const override {
    ValidateMetadata(ns.metadata(), Scope::kCluster, CheckDnsLabel, errors);
    for (const std::string& finalizer : ns.spec().finalizers()) {
      ValidateText(finalizer, CheckFinalizer, FieldPath("spec.finalizers"), errors);
    }
  }

  void ValidateStatus(const v1::Namespace& ns, const v1::Namespace& old,
                      FieldErrors& errors) const override {
    const bool deleted = old.metadata().has_deletion_timestamp();
    const char* expected_phase = deleted ? kTerminating : kActive;
    if (ns.status().phase() != expected_phase) {
      errors.Invalid(FieldPath("status.Phase"), ns.status().phase(),
                     "must be Active until the namespace is deleted, and Terminating after");
    }
    ValidateTransitionTimes(ns.status().conditions(), FieldPath("status.conditions"), errors);
  }

  std::vector<Column> Columns() const override {
    return {
        kNameColumn, {"Status", "Active, or Terminating while it is being emptied."}, kAgeColumn};
  }

  std::vector<std::string> Cells(const v1::Namespace& ns, absl::Time now) const override {
    return {ns.metadata().name(), ns.status().phase(),
            AgeCell(ns.metadata().creation_timestamp(), now)};
  }
};

}  // namespace

KindVersion ServeNamespace() {
  static const NamespaceRules rules;
  return {
      .kind = kinds::kNamespace,
      .rules = rules,
      .short_names = {"ns"},
      .selectable_fields = {{"status.phase",
                             {kStatusField, v1::NamespaceStatus::kPhaseFieldNumber}}},
      .subresources =
          {
              // PrepareForUpdate would restore spec.finalizers, which this subresource exists to
              // change.
              {.name = "finalize", .verbs = {"update"}, .skips_prepare_for_update = true},
              StatusSubresource(),
          },
  };
}

}  // namespace pinnace
