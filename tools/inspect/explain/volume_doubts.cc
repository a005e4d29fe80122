#include "tools/inspect/explain/volume_doubts.h"

#include <absl/algorithm/container.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "libs/codec/object_json.h"
#include "libs/views/claims.h"
#include "pinnace/v1/claim.pb.h"
#include "tools/inspect/explain/required_nodes.h"

namespace pinnace::inspect {
namespace {

// Returns the PersistentVolume that the claim is bound to, or null if the dump does not show one.
const Json* BoundVolumeOf(const Dump& dump, const ObjectKey& key) {
  const ObjectPtr& object = dump.Of(kinds::kPersistentVolumeClaim).Find(key);
  if (object == nullptr) return nullptr;
  const auto claim = object->As<v1::PersistentVolumeClaim>();
  if (claim.status().phase() != "Bound") return nullptr;
  return dump.others.Find(OtherKind::kPersistentVolume, claim.spec().volume_name());
}

bool EveryNodeHasDriverWithNoLimit(const Dump& dump, absl::string_view driver) {
  const auto is_unlimited = [&](const Json& each) {
    return StringMember(each, "name") == driver && MemberAt(each, {"allocatable"}).is_null();
  };
  return absl::c_all_of(dump.Of(kinds::kNode), [&](const auto& entry) {
    const Json* node = dump.others.Find(OtherKind::kCsiNode, entry.first.name);
    return node != nullptr &&
           absl::c_any_of(ItemsOf(MemberAt(*node, {"spec", "drivers"})), is_unlimited);
  });
}

bool IsSharedByAllNodes(const Dump& dump, const Json& volume) {
  const Json& spec = MemberAt(volume, {"spec"});
  const auto is_shared = [](const Json& mode) {
    return mode == "ReadWriteMany" || mode == "ReadOnlyMany";
  };
  const auto is_topology_label = [](const auto& label) {
    return absl::EndsWith(label.first, "kubernetes.io/zone") ||
           absl::EndsWith(label.first, "kubernetes.io/region");
  };
  if (absl::c_none_of(ItemsOf(MemberAt(spec, {"accessModes"})), is_shared)) return false;
  if (!MemberAt(spec, {"nodeAffinity"}).is_null()) return false;
  if (absl::c_any_of(TextMembersOf(MemberAt(volume, {"metadata", "labels"})), is_topology_label)) {
    return false;
  }
  if (!MemberAt(spec, {"nfs"}).is_null()) return true;
  return EveryNodeHasDriverWithNoLimit(dump, StringMember(MemberAt(spec, {"csi"}), "driver"));
}

// Whether the source is a disk that must be provisioned for the pod, or attached to the pod's node.
bool IsDisk(const v1::VolumeSource& source) {
  return source.has_ephemeral() || source.has_gce_persistent_disk() ||
         source.has_aws_elastic_block_store() || source.has_azure_disk() || source.has_cinder() ||
         source.has_vsphere_volume() || source.has_portworx_volume() || source.has_rbd() ||
         source.has_iscsi() || source.has_fc();
}

}  // namespace

bool IsPinnaceClaim(const Dump& dump, const ObjectKey& claim) {
  if (dump.is_pinnace) return true;
  const ObjectPtr& object = dump.Of(kinds::kPersistentVolumeClaim).Find(claim);
  return object != nullptr && object->Annotation(kClaimNodeAnnotation);
}

bool MayAttachVolume(const v1::PodSpec& spec) {
  return absl::c_any_of(spec.volumes(), [](const v1::Volume& volume) {
    const v1::VolumeSource& source = volume.volume_source();
    return source.has_persistent_volume_claim() || source.has_flex_volume() || IsDisk(source);
  });
}

std::vector<std::string> VolumeDoubts(const Dump& dump, const v1::Pod& pod) {
  std::vector<std::string> doubts;
  if (dump.is_pinnace) return doubts;
  constexpr absl::string_view kNotModelled =
      ", and Pinnace does not model where another cluster's volumes can be made or attached";
  for (const v1::Volume& volume : pod.spec().volumes()) {
    if (IsDisk(volume.volume_source())) {
      doubts.push_back(absl::StrCat("it needs the volume ", volume.name(), kNotModelled));
    }
    const ObjectKey claim{pod.metadata().namespace_(),
                          volume.volume_source().persistent_volume_claim().claim_name()};
    if (claim.name.empty() || IsPinnaceClaim(dump, claim)) continue;
    const Json* bound = BoundVolumeOf(dump, claim);
    if (bound != nullptr && IsSharedByAllNodes(dump, *bound)) continue;
    doubts.push_back(absl::StrCat("it needs the volume of the claim ", claim.name, kNotModelled));
  }
  for (const v1::PodResourceClaim& claim : pod.spec().resource_claims()) {
    doubts.push_back(absl::StrCat("it needs the devices of the resource claim ", claim.name(),
                                  ", which Pinnace does not model"));
  }
  return doubts;
}

void RequireNodesOfVolumes(const Dump& dump, v1::Pod& pod) {
  for (const v1::Volume& volume : pod.spec().volumes()) {
    const Json* bound =
        BoundVolumeOf(dump, {pod.metadata().namespace_(),
                             volume.volume_source().persistent_volume_claim().claim_name()});
    if (bound == nullptr) continue;
    v1::NodeSelector reachable_from;
    const absl::Status read =
        FromJson(MemberAt(*bound, {"spec", "nodeAffinity", "required"}), reachable_from);
    if (read.ok()) RequireNodes(reachable_from, *pod.mutable_spec());
  }
}

}  // namespace pinnace::inspect
