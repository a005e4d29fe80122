#include "libs/views/claims.h"

#include "libs/object/wire.h"
#include "pinnace/v1/claim.pb.h"
#include "pinnace/v1/pod.pb.h"

namespace pinnace {

std::vector<absl::string_view> ClaimsOf(const Object& pod) {
  std::vector<absl::string_view> names;
  wire::Reader spec(pod.spec_bytes());
  for (wire::Field field; spec.Next(field);) {
    if (field.number != v1::PodSpec::kVolumesFieldNumber) continue;
    const absl::string_view name =
        wire::Bytes(field.bytes, {v1::Volume::kVolumeSourceFieldNumber,
                                  v1::VolumeSource::kPersistentVolumeClaimFieldNumber,
                                  v1::PersistentVolumeClaimVolumeSource::kClaimNameFieldNumber});
    if (!name.empty()) names.push_back(name);
  }
  return names;
}

bool IsClaimBound(const Object& claim) {
  constexpr int kPhaseField = v1::PersistentVolumeClaimStatus::kPhaseFieldNumber;
  return wire::Bytes(claim.status_bytes(), {kPhaseField}) == "Bound";
}

}  // namespace pinnace
