#include "services/api-server/write/fence.h"

#include <cstdint>
#include <string>

#include <absl/strings/str_cat.h>

#include "libs/object/errors.h"
#include "libs/object/well_known.h"
#include "libs/object/wire.h"
#include "pinnace/v1/lease.pb.h"

namespace pinnace::api_server {
namespace {

int32_t EpochOf(const Object& lease) {
  constexpr int kLeaseTransitions = v1::LeaseSpec::kLeaseTransitionsFieldNumber;
  return static_cast<int32_t>(wire::Find(lease.spec_bytes(), {kLeaseTransitions}).varint);
}

}  // namespace

absl::Status CheckFence(const Fence& fence, const Store& store) {
  const ObjectPtr lease = store.Latest(kinds::kLease, kSystemNamespace, fence.lease);
  if (!lease) return FencedError(absl::StrCat("the lease \"", fence.lease, "\" does not exist"));
  const int32_t epoch = EpochOf(*lease);
  if (epoch == fence.epoch) return absl::OkStatus();
  return FencedError(absl::StrCat("these writes are of epoch ", fence.epoch, ", but the lease \"",
                                  fence.lease, "\" is at epoch ", epoch));
}

void RaiseEpochs(JournalState& restored, const Store& store) {
  const std::string leases = kinds::kLease.QualifiedPlural();
  for (JournalRow& row : restored.rows) {
    if (row.key.ns != kSystemNamespace || row.kind != leases) continue;
    const ObjectPtr live = store.Latest(kinds::kLease, row.key.ns, row.key.name);
    auto lease = Object::Parsed<v1::Lease>(row.bytes);
    if (live == nullptr || EpochOf(*live) <= lease.spec().lease_transitions()) continue;
    lease.mutable_spec()->set_lease_transitions(EpochOf(*live));
    row.bytes = Encode(lease);
  }
}

}  // namespace pinnace::api_server
