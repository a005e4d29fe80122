#include "services/controller-manager/stateful_sets/identity.h"

#include <absl/algorithm/container.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "libs/views/claims.h"

namespace pinnace::controller_manager {
namespace {

constexpr char kPodNameLabel[] = "statefulset.kubernetes.io/pod-name";
constexpr char kPodIndexLabel[] = "apps.kubernetes.io/pod-index";

}  // namespace

std::optional<int64_t> OrdinalOf(absl::string_view set, absl::string_view pod) {
  absl::string_view suffix = pod;
  if (!absl::ConsumePrefix(&suffix, set)) return std::nullopt;
  if (!absl::ConsumePrefix(&suffix, "-")) return std::nullopt;
  int64_t ordinal = 0;
  if (!absl::SimpleAtoi(suffix, &ordinal) || ordinal < 0) return std::nullopt;
  // Other spellings of a number, such as "02" and "+2", are not the set's.
  if (absl::StrCat(ordinal) != suffix) return std::nullopt;
  return ordinal;
}

std::string ClaimName(const v1::PersistentVolumeClaim& claim_template, absl::string_view pod) {
  return absl::StrCat(claim_template.metadata().name(), "-", pod);
}

v1::PersistentVolumeClaim NewClaim(const v1::StatefulSet& set,
                                   const v1::PersistentVolumeClaim& claim_template,
                                   absl::string_view pod) {
  v1::PersistentVolumeClaim claim = claim_template;
  v1::ObjectMeta& metadata = *claim.mutable_metadata();
  metadata.set_name(ClaimName(claim_template, pod));
  metadata.set_namespace_(set.metadata().namespace_());
  metadata.clear_resource_version();
  for (const auto& [key, value] : set.spec().selector().match_labels()) {
    (*metadata.mutable_labels())[key] = value;
  }
  return claim;
}

std::vector<const v1::PersistentVolumeClaim*> ClaimTemplatesOf(const v1::StatefulSet& set) {
  std::vector<const v1::PersistentVolumeClaim*> templates;
  for (const v1::PersistentVolumeClaim& claim_template : set.spec().volume_claim_templates()) {
    std::erase_if(templates, [&](const v1::PersistentVolumeClaim* earlier) {
      return earlier->metadata().name() == claim_template.metadata().name();
    });
    templates.push_back(&claim_template);
  }
  return templates;
}

bool IdentityMatches(const Object& pod) { return pod.labels().Find(kPodNameLabel) == pod.name(); }

void SetIdentityLabels(int64_t ordinal, v1::ObjectMeta& pod) {
  (*pod.mutable_labels())[std::string(kPodNameLabel)] = pod.name();
  (*pod.mutable_labels())[std::string(kPodIndexLabel)] = absl::StrCat(ordinal);
}

bool StorageMatches(const v1::StatefulSet& set, const Object& pod) {
  if (set.spec().volume_claim_templates().empty()) return true;
  const std::vector<absl::string_view> mounted = ClaimsOf(pod);
  return absl::c_all_of(set.spec().volume_claim_templates(), [&](const auto& claim_template) {
    return absl::c_linear_search(mounted, ClaimName(claim_template, pod.name()));
  });
}

void SetIdentity(const v1::StatefulSet& set, int64_t ordinal, v1::Pod& pod) {
  const std::string name = absl::StrCat(set.metadata().name(), "-", ordinal);
  pod.mutable_metadata()->set_name(name);
  SetIdentityLabels(ordinal, *pod.mutable_metadata());
  v1::PodSpec& spec = *pod.mutable_spec();
  spec.set_hostname(name);
  spec.set_subdomain(set.spec().service_name());

  google::protobuf::RepeatedPtrField<v1::Volume> volumes;
  for (const v1::PersistentVolumeClaim* claim : ClaimTemplatesOf(set)) {
    v1::Volume& volume = *volumes.Add();
    volume.set_name(claim->metadata().name());
    volume.mutable_volume_source()->mutable_persistent_volume_claim()->set_claim_name(
        ClaimName(*claim, name));
  }
  // A claim's volume replaces the template's volume of the same name.
  for (const v1::Volume& from_template : spec.volumes()) {
    const auto same_name = [&](const v1::Volume& volume) {
      return volume.name() == from_template.name();
    };
    if (absl::c_none_of(volumes, same_name)) *volumes.Add() = from_template;
  }
  spec.mutable_volumes()->Swap(&volumes);
}

}  // namespace pinnace::controller_manager
