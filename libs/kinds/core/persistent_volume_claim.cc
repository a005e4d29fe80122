#include "libs/kinds/core/persistent_volume_claim.h"

#include <optional>
#include <string>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "libs/catalog/kind_version.h"
#include "libs/kinds/common/metadata_validation.h"
#include "libs/kinds/common/resource_rules.h"
#include "libs/kinds/common/subresources.h"
#include "libs/kinds/common/table_columns.h"
#include "libs/kinds/common/typed_rules.h"
#include "libs/kinds/core/claim_spec.h"
#include "libs/kinds/core/pod_warnings.h"
#include "libs/object/equality.h"
#include "libs/object/names.h"
#include "libs/views/claims.h"
#include "pinnace/v1/claim.pb.h"

namespace pinnace {
namespace {

using Claim = v1::PersistentVolumeClaim;

// The annotation that named a claim's storage class before spec.storageClassName existed.
constexpr char kClassAnnotation[] = "volume.beta.kubernetes.io/storage-class";

std::string StorageIn(const ResourceList& list) {
  return list.contains("storage") ? list.at("storage").value() : "";
}

std::optional<absl::string_view> AnnotatedClassOf(const Claim& claim) {
  return Labels(claim.metadata().annotations()).Find(kClassAnnotation);
}

// Whether an update gives the claim its first storageClassName. If the old claim had a class
// annotation, the name must be the same as the annotation's.
bool SetsFirstStorageClass(const Claim& claim, const Claim& old) {
  if (old.spec().has_storage_class_name() || !claim.spec().has_storage_class_name()) return false;
  const absl::string_view name = claim.spec().storage_class_name();
  return AnnotatedClassOf(old).value_or(name) == name;
}

void ValidateClassAnnotationUpdate(const Claim& claim, const Claim& old, FieldErrors& errors) {
  const std::optional<absl::string_view> annotated = AnnotatedClassOf(claim);
  const bool moved_to_spec = SetsFirstStorageClass(claim, old) && !annotated;
  const bool unchanged = annotated.value_or("") == AnnotatedClassOf(old).value_or("");
  ValidateUnchanged(moved_to_spec || unchanged,
                    FieldPath("metadata.annotations").Child(kClassAnnotation), errors);
}

// Returns the spec of `old` with those changes in `claim` that an update may make.
v1::PersistentVolumeClaimSpec WithAllowedChanges(const Claim& claim, const Claim& old) {
  const v1::PersistentVolumeClaimSpec& spec = claim.spec();
  v1::PersistentVolumeClaimSpec allowed = old.spec();
  NormalizeDataSources(allowed);
  if (allowed.volume_name().empty()) allowed.set_volume_name(spec.volume_name());
  if (SetsFirstStorageClass(claim, old)) allowed.set_storage_class_name(spec.storage_class_name());
  if (old.status().phase() != "Bound") return allowed;

  (*allowed.mutable_resources()->mutable_requests())["storage"].set_value(
      StorageIn(spec.resources().requests()));
  allowed.clear_volume_attributes_class_name();
  if (spec.has_volume_attributes_class_name()) {
    allowed.set_volume_attributes_class_name(spec.volume_attributes_class_name());
  }
  return allowed;
}

// Refuses to lower a claim's size, except to take back part of an expansion that has not happened
// yet.
void ValidateSizeUpdate(const Claim& claim, const Claim& old, FieldErrors& errors) {
  const auto size_in = [](const ResourceList& list) {
    return Quantity::ParseOrZero(StorageIn(list));
  };
  const Quantity size = size_in(claim.spec().resources().requests());
  if (size < size_in(old.spec().resources().requests()) &&
      size <= size_in(old.status().capacity())) {
    errors.Forbidden(FieldPath("spec.resources.requests.storage"), "a claim cannot shrink");
  }
}

// Validates a key of status.allocatedResources or status.allocatedResourceStatuses.
bool ValidateAllocatedName(const std::string& name, const FieldPath& path, FieldErrors& errors) {
  if (!ValidateText(name, CheckLabelKey, path, errors)) return false;
  const bool third_party =
      absl::StrContains(name, '/') && !absl::StrContains(name, "kubernetes.io/");
  return third_party || ValidateChoice(name, {"storage"}, path, errors);
}

class PersistentVolumeClaimRules final : public TypedRules<Claim> {
  void SetDefaults(Claim& claim) const override { DefaultPersistentVolumeClaim(claim); }

  void PrepareForCreate(Claim& claim) const override {
    claim.clear_status();
    SetDefaults(claim);
    NormalizeDataSources(*claim.mutable_spec());
    if (!absl::c_linear_search(claim.metadata().finalizers(), kClaimProtectionFinalizer)) {
      claim.mutable_metadata()->add_finalizers(kClaimProtectionFinalizer);
    }
  }

  void PrepareForUpdate(Claim& claim, const Claim& /*old*/) const override {
    NormalizeDataSources(*claim.mutable_spec());
  }

  void Validate(const Claim& claim, FieldErrors& errors) const override {
    ValidateMetadata(claim.metadata(), Scope::kNamespace, CheckDnsSubdomain, errors);
    ValidateClaimSpec(claim.spec(), FieldPath("spec"), errors);
  }

  void ValidateUpdate(const Claim& claim, const Claim& old, FieldErrors& errors) const override {
    ValidateClassAnnotationUpdate(claim, old, errors);
    if (SemanticallyEqual(claim.spec(), old.spec())) return;
    if (!SemanticallyEqual(claim.spec(), WithAllowedChanges(claim, old))) {
      errors.Forbidden(FieldPath("spec"),
                       "only the size and volumeAttributesClassName of a bound claim can change");
    }
    ValidateSizeUpdate(claim, old, errors);
    ValidateUnchanged(claim.spec().volume_mode() == old.spec().volume_mode(),
                      FieldPath("volumeMode"), errors);
    if (old.status().has_current_volume_attributes_class_name() &&
        !old.spec().volume_attributes_class_name().empty() &&
        claim.spec().volume_attributes_class_name().empty()) {
      errors.Forbidden(FieldPath("spec.volumeAttributesClassName"),
                       "a class that has been applied can be changed, but not removed");
    }
  }

  void ValidateStatus(const Claim& claim, const Claim& /*old*/,
                      FieldErrors& errors) const override {
    const v1::PersistentVolumeClaimStatus& status = claim.status();
    const FieldPath capacity("status.capacity");
    for (const auto* entry : SortedEntries(status.capacity())) {
      ValidateAmount("storage", entry->second, capacity.Key(entry->first), errors);
    }
    const FieldPath allocated("status.allocatedResources");
    for (const auto* entry : SortedEntries(status.allocated_resources())) {
      if (!ValidateAllocatedName(entry->first, allocated, errors)) continue;
      ValidateAmount("storage", entry->second, allocated.Key(entry->first), errors);
    }
    const FieldPath statuses("status.allocatedResourceStatuses");
    for (const auto* entry : SortedEntries(status.allocated_resource_statuses())) {
      ValidateAllocatedName(entry->first, statuses, errors);
      ValidateChoice(entry->second,
                     {"ControllerResizeInProgress", "ControllerResizeInfeasible",
                      "NodeResizePending", "NodeResizeInProgress", "NodeResizeInfeasible"},
                     statuses, errors);
    }
    ValidateTransitionTimes(status.conditions(), FieldPath("status.conditions"), errors);
  }

  void Warn(const Claim& claim, std::vector<std::string>& warnings) const override {
    if (AnnotatedClassOf(claim)) {
      warnings.push_back(absl::StrCat("metadata.annotations[", kClassAnnotation,
                                      "]: it is deprecated; use spec.storageClassName"));
    }
    WarnOfClaimSpec(claim.spec(), FieldPath("spec"), warnings);
  }

  std::vector<Column> Columns() const override {
    return {kNameColumn,
            {"Status", "Whether it has its folder."},
            {"Volume", "The name of that folder."},
            {"Capacity", "The size that it has been given."},
            {"Access Modes", "How it can be mounted."},
            {"StorageClass", "The class that it asks for."},
            {"VolumeAttributesClass", "The attributes that it asks for."},
            kAgeColumn,
            {.name = "VolumeMode", .description = "Filesystem or Block.", .wide = true}};
  }

  std::vector<std::string> Cells(const Claim& claim, absl::Time now) const override {
    std::vector<std::string> modes;
    for (const auto& [mode, abbreviation] : {std::pair("ReadWriteOnce", "RWO"),
                                             {"ReadOnlyMany", "ROX"},
                                             {"ReadWriteMany", "RWX"},
                                             {"ReadWriteOncePod", "RWOP"}}) {
      if (absl::c_linear_search(claim.status().access_modes(), mode)) {
        modes.emplace_back(abbreviation);
      }
    }
    return {claim.metadata().name(),
            claim.metadata().has_deletion_timestamp() ? "Terminating" : claim.status().phase(),
            claim.spec().volume_name(),
            StorageIn(claim.status().capacity()),
            absl::StrJoin(modes, ","),
            claim.spec().storage_class_name(),
            CellOr(claim.spec().volume_attributes_class_name(), "<unset>"),
            AgeCell(claim.metadata().creation_timestamp(), now),
            claim.spec().volume_mode()};
  }
};

}  // namespace

void DefaultPersistentVolumeClaim(Claim& claim) {
  if (!claim.spec().has_volume_mode()) claim.mutable_spec()->set_volume_mode("Filesystem");
  if (claim.status().phase().empty()) claim.mutable_status()->set_phase("Pending");
  if (claim.spec().has_resources()) {
    RoundResources(*claim.mutable_spec()->mutable_resources()->mutable_requests());
    RoundResources(*claim.mutable_spec()->mutable_resources()->mutable_limits());
  }
  RoundResources(*claim.mutable_status()->mutable_capacity());
  RoundResources(*claim.mutable_status()->mutable_allocated_resources());
}

KindVersion ServePersistentVolumeClaim() {
  static const PersistentVolumeClaimRules rules;
  return {
      .kind = kinds::kPersistentVolumeClaim,
      .rules = rules,
      .short_names = {"pvc"},
      .subresources = {StatusSubresource()},
  };
}

}  // namespace pinnace
