#include "services/controller-manager/workloads/history.h"

#include <cstdint>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/codec/object_json.h"
#include "libs/object/equality.h"
#include "libs/views/workloads.h"
#include "pinnace/v1/controller_revision.pb.h"
#include "services/controller-manager/shared/edits.h"

namespace pinnace::controller_manager {
namespace {

bool HaveSameData(const Object& a, const Object& b) {
  return RevisionDataOf(a) == RevisionDataOf(b);
}

bool IsNewerRevision(const ObjectPtr& a, const ObjectPtr& b) {
  const int64_t a_number = RevisionNumberOf(*a);
  const int64_t b_number = RevisionNumberOf(*b);
  if (a_number != b_number) return a_number > b_number;
  return IsOlder(b, a);
}

// Returns the 32-bit FNV-1a hash of `bytes`.
uint32_t Fnv1a(absl::string_view bytes) {
  constexpr uint32_t kOffsetBasis = 2'166'136'261;
  constexpr uint32_t kPrime = 16'777'619;
  uint32_t hash = kOffsetBasis;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * kPrime;
  return hash;
}

}  // namespace

std::string HashOf(const v1::PodTemplateSpec& pod_template, int collision_count) {
  const std::string json = WriteJson(ToJson(pod_template), kCanonicalJson);
  std::string hash = absl::StrCat(Fnv1a(absl::StrCat(json, collision_count)));
  // Each decimal digit is replaced with one of these characters, which can spell no word.
  constexpr char kSafeCharacters[] = "456789bcdf";
  for (char& digit : hash) digit = kSafeCharacters[digit - '0'];
  return hash;
}

std::string HashedName(absl::string_view name, absl::string_view hash) {
  constexpr size_t kLongestName = 253;
  name = name.substr(0, kLongestName - hash.size() - 1);
  // A dash may not follow a dot.
  name = name.substr(0, name.find_last_not_of('.') + 1);
  return absl::StrCat(name, "-", hash);
}

RevisionHistory::RevisionHistory(const WorkloadView& view, const char* hash_label,
                                 Quantities quantities)
    : view_(view),
      hash_label_(hash_label),
      quantities_(quantities),
      revisions_(view.Owned(kinds::kControllerRevision)) {
  absl::c_stable_sort(revisions_, IsNewerRevision);
}

ObjectPtr RevisionHistory::FindByName(absl::string_view name) const {
  const auto found = absl::c_find_if(
      revisions_, [&](const ObjectPtr& candidate) { return candidate->name() == name; });
  return found == revisions_.end() ? nullptr : *found;
}

ObjectPtr RevisionHistory::FindByTemplate(const v1::PodTemplateSpec& pod_template) const {
  const auto found = absl::c_find_if(revisions_, [&](const ObjectPtr& candidate) {
    return HasTemplate(*candidate, pod_template);
  });
  return found == revisions_.end() ? nullptr : *found;
}

std::vector<ObjectPtr> RevisionHistory::DuplicatesOf(const Object& revision) const {
  std::vector<ObjectPtr> duplicates;
  for (const ObjectPtr& candidate : revisions_) {
    if (candidate.get() != &revision && HaveSameData(*candidate, revision)) {
      duplicates.push_back(candidate);
    }
  }
  return duplicates;
}

std::optional<v1::PodTemplateSpec> RevisionHistory::TemplateIn(const Object& revision) {
  const Json data = ParseJson(revision.As<v1::ControllerRevision>().data().raw()).value_or(Json());
  const Json* spec = FindMember(data, "spec");
  const Json* stored = spec != nullptr ? FindMember(*spec, "template") : nullptr;
  v1::PodTemplateSpec pod_template;
  if (stored == nullptr || !FromJson(*stored, pod_template).ok()) return std::nullopt;
  Normalize(pod_template);
  return pod_template;
}

bool RevisionHistory::HasTemplate(const Object& revision,
                                  const v1::PodTemplateSpec& pod_template) const {
  const std::optional<v1::PodTemplateSpec> stored = TemplateIn(revision);
  if (!stored) return false;
  if (quantities_ == Quantities::kBySpelling) return Encode(*stored) == Encode(pod_template);
  return SemanticallyEqualBytes(*v1::PodTemplateSpec::descriptor(), Encode(*stored),
                                Encode(pod_template));
}

void RevisionHistory::RenumberAsNewest(const Object& latest, WorkloadPlan& plan) const {
  const auto newest_other = absl::c_find_if(
      revisions_, [&](const ObjectPtr& candidate) { return !HaveSameData(*candidate, latest); });
  const int64_t next = newest_other == revisions_.end() ? 1 : RevisionNumberOf(**newest_other) + 1;
  if (RevisionNumberOf(latest) >= next) return;
  auto revision = latest.As<v1::ControllerRevision>();
  revision.set_revision(next);
  plan.Add(Write::ToUpdate(revision));
}

void RevisionHistory::CreateRevision(const v1::PodTemplateSpec& pod_template,
                                     const std::string& hash, WorkloadPlan& plan) const {
  v1::ControllerRevision revision;
  v1::ObjectMeta& metadata = *revision.mutable_metadata();
  metadata.set_name(HashedName(view_.workload.name(), hash));
  metadata.set_namespace_(std::string(view_.workload.ns()));
  *metadata.mutable_labels() = pod_template.metadata().labels();
  (*metadata.mutable_labels())[hash_label_] = hash;
  *metadata.mutable_annotations() =
      Object::Parsed<v1::ObjectMeta>(view_.workload.metadata_bytes()).annotations();
  AddController(metadata, view_.workload);
  // The data is a strategic merge patch that restores the template.
  Json patch = ToJson(pod_template);
  patch.as_object()["$patch"] = "replace";
  revision.mutable_data()->set_raw(
      absl::StrCat(R"({"spec":{"template":)", WriteJson(patch, kCanonicalJson), "}}"));
  revision.set_revision(revisions_.empty() ? 1 : RevisionNumberOf(*revisions_.front()) + 1);
  plan.Add(Write::ToCreate(revision));
}

bool RevisionHistory::IsAmong(const Object& revision, const RevisionIds& ids) const {
  const std::optional<absl::string_view> hash = revision.labels().Find(hash_label_);
  return ids.contains(revision.name()) || (hash && ids.contains(*hash));
}

void RevisionHistory::Truncate(const RevisionIds& live, int keep, WorkloadPlan& plan) const {
  if (keep < 0) return;
  for (const ObjectPtr& revision : revisions_) {
    if (IsAmong(*revision, live)) continue;
    if (keep > 0) {
      --keep;
    } else if (!revision->terminating()) {
      plan.Add(Write::ToDelete(*revision));
    }
  }
}

}  // namespace pinnace::controller_manager
