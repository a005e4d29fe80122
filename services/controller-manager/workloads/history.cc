#include "services/controller-manager/workloads/history.h"

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/api/wire.h"
#include "libs/codec/object_json.h"
#include "pinnace/v1/controller_revision.pb.h"
#include "services/controller-manager/shared/edits.h"

namespace pinnace {
namespace {

int64_t NumberOf(const ObjectPtr& revision) {
  return static_cast<int64_t>(
      wire::Find(revision->bytes(), {v1::ControllerRevision::kRevisionFieldNumber}).varint);
}

}  // namespace

std::string HashOf(const v1::PodTemplateSpec& pod_template, int collisions) {
  uint32_t hash = 2'166'136'261;  // FNV-1a
  for (const char byte :
       absl::StrCat(WriteJson(ToJson(pod_template), kCanonicalJson), collisions)) {
    hash = (hash ^ static_cast<unsigned char>(byte)) * 16'777'619;
  }
  std::string text = absl::StrCat(hash);
  for (char& digit : text) digit = "456789bcdf"[digit - '0'];  // These spell no word.
  return text;
}

std::string HashedName(absl::string_view name, absl::string_view hash) {
  constexpr size_t kLongestName = 253;
  name = name.substr(0, kLongestName - hash.size() - 1);
  return absl::StrCat(name.substr(0, name.find_last_not_of('.') + 1), "-", hash);
}

RevisionHistory::RevisionHistory(const WorkloadView& view, const char* hash_label)
    : view_(view), hash_label_(hash_label), revisions_(view.Own(kinds::kControllerRevision)) {
  absl::c_stable_sort(revisions_,
                      [](const auto& a, const auto& b) { return NumberOf(a) > NumberOf(b); });
}

ObjectPtr RevisionHistory::Named(absl::string_view name) const {
  const auto found =
      absl::c_find_if(revisions_, [&](const ObjectPtr& each) { return each->name() == name; });
  return found == revisions_.end() ? nullptr : *found;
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

ObjectPtr RevisionHistory::Promote(const v1::PodTemplateSpec& pod_template,
                                   WorkloadPlan& plan) const {
  const std::string wanted = Encode(pod_template);
  for (const ObjectPtr& each : revisions_) {
    const std::optional<v1::PodTemplateSpec> stored = TemplateIn(*each);
    if (!stored || Encode(*stored) != wanted) continue;
    if (each != revisions_.front()) {
      auto revision = each->As<v1::ControllerRevision>();
      revision.set_revision(NumberOf(revisions_.front()) + 1);
      plan.Add(Write::ToUpdate(revision));
    }
    return each;
  }
  return nullptr;
}

bool RevisionHistory::Record(const v1::PodTemplateSpec& pod_template, int collisions,
                             WorkloadPlan& plan) const {
  const std::string hash = HashOf(pod_template, collisions);
  const std::string name = HashedName(view_.self.name(), hash);
  if (view_.Find(kinds::kControllerRevision, name) != nullptr) return false;

  v1::ControllerRevision revision;
  v1::ObjectMeta& metadata = *revision.mutable_metadata();
  metadata.set_name(name);
  metadata.set_namespace_(std::string(view_.self.ns()));
  *metadata.mutable_labels() = pod_template.metadata().labels();
  (*metadata.mutable_labels())[hash_label_] = hash;
  *metadata.mutable_annotations() =
      Object::Parsed<v1::ObjectMeta>(view_.self.metadata_bytes()).annotations();
  AddController(metadata, view_.self);
  Json patch = ToJson(pod_template);
  patch.as_object()["$patch"] = "replace";
  revision.mutable_data()->set_raw(
      absl::StrCat(R"({"spec":{"template":)", WriteJson(patch, kCanonicalJson), "}}"));
  revision.set_revision(revisions_.empty() ? 1 : NumberOf(revisions_.front()) + 1);
  plan.Add(Write::ToCreate(revision));
  return true;
}

void RevisionHistory::Trim(const absl::flat_hash_set<absl::string_view>& in_use, int limit,
                           WorkloadPlan& plan) const {
  int kept = 0;
  for (const ObjectPtr& each : revisions_) {
    if (in_use.contains(each->name()) ||
        in_use.contains(each->labels().Find(hash_label_).value_or("?")))
      continue;
    if (limit >= 0 && ++kept > limit && !each->terminating()) plan.Add(Write::ToDelete(*each));
  }
}

}  // namespace pinnace
