#include <string>
#include <vector>

#include "libs/catalog/kind_version.h"
#include "libs/kinds/common/metadata_validation.h"
#include "libs/kinds/common/table_columns.h"
#include "libs/kinds/common/typed_rules.h"
#include "libs/object/names.h"
#include "pinnace/v1/lease.pb.h"

namespace pinnace {
namespace {

// Drops the fields of coordinated leader election, whose feature gate is off in Kubernetes 1.34.
void DropElectionFields(v1::Lease& lease) {
  if (!lease.has_spec()) return;
  lease.mutable_spec()->clear_strategy();
  lease.mutable_spec()->clear_preferred_holder();
}

class LeaseRules final : public TypedRules<v1::Lease> {
  bool CreatesOnUpdate() const override { return true; }
  bool UpdateNeedsRevision() const override { return true; }

  void PrepareForCreate(v1::Lease& lease) const override { DropElectionFields(lease); }
  void PrepareForUpdate(v1::Lease& lease, const v1::Lease& /*old*/) const override {
    DropElectionFields(lease);
  }

  void Validate(const v1::Lease& lease, FieldErrors& errors) const override {
    ValidateMetadata(lease.metadata(), Scope::kNamespace, CheckDnsSubdomain, errors,
                     FinalizerDomain::kOptional);
    const FieldPath path("spec");
    const v1::LeaseSpec& spec = lease.spec();
    if (spec.has_lease_duration_seconds() && spec.lease_duration_seconds() < 1) {
      errors.Invalid(path.Child("leaseDurationSeconds"), spec.lease_duration_seconds(),
                     "must be at least 1");
    }
    ValidateNotNegative(spec.lease_transitions(), path.Child("leaseTransitions"), errors);
    ValidateTime(spec.acquire_time(), path.Child("acquireTime"), errors);
    ValidateTime(spec.renew_time(), path.Child("renewTime"), errors);
  }

  std::vector<Column> Columns() const override {
    return {kNameColumn, {"Holder", "Who holds the lease."}, kAgeColumn};
  }

  std::vector<std::string> Cells(const v1::Lease& lease, absl::Time now) const override {
    return {lease.metadata().name(), lease.spec().holder_identity(),
            AgeCell(lease.metadata().creation_timestamp(), now)};
  }
};

}  // namespace

KindVersion ServeLease() {
  static const LeaseRules rules;
  return {.kind = kinds::kLease, .rules = rules};
}

}  // namespace pinnace
