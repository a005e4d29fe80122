#include <string>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/str_join.h>

#include "libs/api/claims.h"
#include "libs/api/names.h"
#include "libs/api/rules/cells.h"
#include "libs/api/rules/metadata.h"
#include "libs/api/rules/pod_validation.h"
#include "libs/api/rules/resource_rules.h"
#include "libs/api/rules/rules.h"
#include "libs/api/rules/typed_rules.h"
#include "pinnace/v1/claim.pb.h"

namespace pinnace {
namespace {

using Claim = v1::PersistentVolumeClaim;

std::string StorageIn(const ResourceList& list) {
  return list.contains("storage") ? list.at("storage").value() : "";
}

class ClaimKindRules final : public TypedRules<Claim> {
  void Default(Claim& claim) const override {
    if (!claim.spec().has_volume_mode()) claim.mutable_spec()->set_volume_mode("Filesystem");
    if (claim.status().phase().empty()) claim.mutable_status()->set_phase("Pending");
    if (claim.spec().has_resources())
      RoundResources(*claim.mutable_spec()->mutable_resources()->mutable_requests());
  }

  void Initialize(Claim& claim) const override {
    claim.clear_status();
    Default(claim);
    if (!absl::c_linear_search(claim.metadata().finalizers(), kClaimProtectionFinalizer)) {
      claim.mutable_metadata()->add_finalizers(kClaimProtectionFinalizer);
    }
  }

  void Check(const Claim& claim, FieldErrors& errors) const override {
    ValidateMetadata(claim.metadata(), Scope::kNamespace, CheckDnsSubdomain, errors);
    ValidateClaimSpec(claim.spec(), FieldPath("spec"), errors);
  }

  void CheckUpdate(const Claim& claim, const Claim& old, FieldErrors& errors) const override {
    ValidateMetadataUpdate(claim.metadata(), old.metadata(), errors);
    v1::PersistentVolumeClaimSpec allowed = old.spec();
    if (allowed.volume_name().empty()) allowed.set_volume_name(claim.spec().volume_name());
    if (!allowed.has_storage_class_name() && claim.spec().has_storage_class_name()) {
      allowed.set_storage_class_name(claim.spec().storage_class_name());
    }
    const std::string size = StorageIn(claim.spec().resources().requests());
    if (old.status().phase() == "Bound")
      (*allowed.mutable_resources()->mutable_requests())["storage"].set_value(size);
    if (!SameMessage(claim.spec(), allowed)) {
      errors.Forbidden(FieldPath("spec"), "only the size of a bound claim can be changed");
    }
    if (Quantity::ParseOrZero(size) < Quantity::ParseOrZero(StorageIn(old.status().capacity()))) {
      errors.Forbidden(FieldPath("spec.resources.requests.storage"), "a claim cannot shrink");
    }
  }

  void CheckStatus(const Claim& claim, const Claim& /*old*/, FieldErrors& errors) const override {
    ValidateQuantities(claim.status().capacity(), FieldPath("status.capacity"), errors);
    ValidateQuantities(claim.status().allocated_resources(), FieldPath("status.allocatedResources"),
                       errors);
    ValidateTransitionTimes(claim.status().conditions(), FieldPath("status.conditions"), errors);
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

  std::vector<std::string> Row(const Claim& claim, absl::Time now) const override {
    std::vector<std::string> modes;
    for (const auto& [mode, letters] : {std::pair("ReadWriteOnce", "RWO"),
                                        {"ReadOnlyMany", "ROX"},
                                        {"ReadWriteMany", "RWX"},
                                        {"ReadWriteOncePod", "RWOP"}}) {
      if (absl::c_linear_search(claim.status().access_modes(), mode)) modes.emplace_back(letters);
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

const KindRules& PersistentVolumeClaimRules() {
  static const ClaimKindRules rules;
  return rules;
}

}  // namespace pinnace
