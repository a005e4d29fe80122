#pragma once

#include <vector>

#include <absl/strings/string_view.h>

#include "libs/api/object.h"
#include "libs/api/wire.h"
#include "pinnace/v1/pod.pb.h"

// A PersistentVolumeClaim is a folder on one node.
namespace pinnace {

// Names that node, from when the first pod that uses the claim is bound.
inline constexpr char kClaimNodeAnnotation[] = "pinnace.dev/node";
// Keeps a claim for as long as a pod uses it.
inline constexpr char kClaimProtectionFinalizer[] = "kubernetes.io/pvc-protection";

// The names of the claims that a pod uses, which are in its namespace.
inline std::vector<absl::string_view> ClaimsOf(const Object& pod) {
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

}  // namespace pinnace
