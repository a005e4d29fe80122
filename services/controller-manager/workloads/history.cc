#include "services/controller-manager/workloads/history.h"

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

}  // namespace

std::string HashOf(const v1::PodTemplateSpec& pod_template, int collisions) {
  uint32_t hash = 2'166'136'261;  // FNV-1a
  for (const char byte :
       absl::StrCat(WriteJson(ToJson(pod_template), kCanonicalJson), collisions)) {
    hash = (hash ^ static_cast<unsigned char>(byte)) * 16'777'619;
  }
  std::string text = absl::StrCat(hash);
  for (char& digit : text) {
    digit = "456789bcdf"[digit - '0'];  // These spell no word.
  }
  return text;
}

std::string HashedName(absl::string_view name, absl::string_view hash) {
  constexpr size_t kLongestName = 253;
  name = name.substr(0, kLongestName - hash.size() - 1);
  return absl::StrCat(name.substr(0, name.find_last_not_of('.') + 1), "-", hash);
}

RevisionHistory::RevisionHistory(const WorkloadView& view, const char* hash_label,
                                 Quantities quantities)
    : view_(view),
      hash_label_(hash_label),
      quantities_(quantities),
      revisions_(view.Owned(kinds::kControllerRevision)) {
  absl::c_stable_sort(revisions_, [](const ObjectPtr& a, const ObjectPtr& b) {
    return RevisionNumberOf(*a) != RevisionNumberOf(*b)
               ? RevisionNumberOf(*a) > RevisionNumberOf(*b)
               : IsOlder(b, a);
  });
}

ObjectPtr RevisionHistory::Named(absl::string_view name) const {
  const auto found =
      absl::c_find_if(revisions_, [&](const ObjectPtr& each) { return each->name() == name; });
  return found == revisions_.end() ? nullptr : *found;
}

ObjectPtr RevisionHistory::Holding(const v1::PodTemplateSpec& pod_template) const {
  const auto found = absl::c_find_if(
      revisions_, [&](const ObjectPtr& each) { return Holds(*each, pod_template); });
  return found == revisions_.end() ? nullptr : *found;
}

std::vector<ObjectPtr> RevisionHistory::DuplicatesOf(const Object& revision) const {
  std::vector<ObjectPtr> duplicates;
  for (const ObjectPtr& each : revisions_) {
    if (each.get() != &revision && HaveSameData(*each, revision)) duplicates.push_back(each);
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

bool RevisionHistory::Holds(const Object& revision, const v1::PodTemplateSpec& pod_template) const {
  const std::optional<v1::PodTemplateSpec> stored = TemplateIn(revision);
  if (!stored) return false;
  if (quantities_ == Quantities::kBySpelling) return Encode(*stored) == Encode(pod_template);
  return MeanTheSame(*v1::PodTemplateSpec::descriptor(), Encode(*stored), Encode(pod_template));
}

void RevisionHistory::Promote(const Object& latest, WorkloadPlan& plan) const {
  const auto newest_other = absl::c_find_if(
      revisions_, [&](const ObjectPtr& each) { return !HaveSameData(*each, latest); });
  const int64_t next = newest_other == revisions_.end() ? 1 : RevisionNumberOf(**newest_other) + 1;
  if (RevisionNumberOf(latest) >= next) return;
  auto revision = latest.As<v1::ControllerRevision>();
  revision.set_revision(next);
  plan.Add(Write::ToUpdate(revision));
}

void RevisionHistory::Record(const v1::PodTemplateSpec& pod_template, const std::string& hash,
                             WorkloadPlan& plan) const {
  v1::ControllerRevision revision;
  v1::ObjectMeta& metadata = *revision.mutable_metadata();
  metadata.set_name(HashedName(view_.workload.name(), hash));
  metadata.set_namespace_(std::string(view_.workload.ns()));
  *metadata.mutable_labels() = pod_template.metadata().labels();
  (*metadata.mutable_labels())[hash_label_] = hash;
  *metadata.mutable_annotations() =
      Object::Parsed<v1::ObjectMeta>(view_.workload.metadata_bytes()).annotations();
  AddController(metadata, view_.workload);
  Json patch = ToJson(pod_template);
  patch.as_object()["$patch"] = "replace";
  revision.mutable_data()->set_raw(
      absl::StrCat(R"({"spec":{"template":)", WriteJson(patch, kCanonicalJson), "}}"));
  revision.set_revision(revisions_.empty() ? 1 : RevisionNumberOf(*revisions_.front()) + 1);
  plan.Add(Write::ToCreate(revision));
}

bool RevisionHistory::IsAmong(const Object& revision, const Marks& marks) const {
  const std::optional<absl::string_view> hash = revision.labels().Find(hash_label_);
  return marks.contains(revision.name()) || (hash && marks.contains(*hash));
}

void RevisionHistory::Truncate(const Marks& live, int keep, WorkloadPlan& plan) const {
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
