#include "services/api-server/registry/advice/advice_index.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "libs/api/pod_phase.h"
#include "libs/api/scheduler_service.h"
#include "services/api-server/registry/advice/pod_spec_of.h"

namespace pinnace {

std::optional<PodClaim> PodClaim::Of(const Message& object) {
  const v1::PodTemplateSpec* pod = TemplateIn(object);
  if (pod == nullptr || &KindOf(object) == &kinds::kJob) return std::nullopt;
  const ObjectPtr workload = Object::From(object);
  // A Deployment speaks for its ReplicaSets.
  if (workload->controller() != nullptr) return std::nullopt;
  return PodClaim{SelectorOf(*workload), pod->metadata().labels(), &workload->kind()};
}

std::string AdviceIndex::TitleOf(const Kind& kind, absl::string_view name) {
  return absl::StrCat(kind.name, " \"", name, "\"");
}

void AdviceIndex::Apply(const ObjectPtr& before, const ObjectPtr& after) {
  const Kind* kind = &(after ? after : before)->kind();
  if (kind == &kinds::kPod) {
    if (before && !before->controller()) bare_pods_.Remove(before->ns(), before->name());
    if (after && !after->controller() && !after->terminating() && !HasEnded(*after)) {
      bare_pods_.Put(after);
    }
  } else if (kind == &kinds::kNode) {
    if (before && after && before->labels() == after->labels()) return;
    if (before) CountNode(*before, -1);
    if (after) CountNode(*after, 1);
  } else if (TemplateFieldOf(*kind) != 0) {
    ApplyToController(before, after);
  } else if (kind == &kinds::kLease && after && after->name() == kSchedulerName &&
             after->ns() == kSystemNamespace) {
    profiles_ = absl::StrSplit(
        after->Annotation(kSchedulerProfilesAnnotation).value_or(kDefaultScheduler), ',');
  }
}

const AdviceIndex::Claims& AdviceIndex::ClaimsIn(absl::string_view ns) const {
  static const Claims kNone;
  const auto found = claims_.find(ns);
  return found == claims_.end() ? kNone : found->second;
}

void AdviceIndex::ApplyToController(const ObjectPtr& before, const ObjectPtr& after) {
  if (before && after && before->terminating() == after->terminating() &&
      before->owners() == after->owners() && before->spec_bytes() == after->spec_bytes()) {
    return;
  }
  const Object& controller = after ? *after : *before;
  const std::string title = TitleOf(controller.kind(), controller.name());
  Claims& claims = claims_[controller.ns()];
  claims.erase(title);
  if (after && !after->terminating()) {
    if (auto claim = PodClaim::Of(*after->ToMessage())) claims.emplace(title, *std::move(claim));
  }
  if (claims.empty()) claims_.erase(controller.ns());
}

void AdviceIndex::CountNode(const Object& node, int step) {
  node_count_ += step;
  for (const auto& [key, value] : node.labels()) {
    if ((node_label_keys_[key] += step) == 0) node_label_keys_.erase(key);
  }
}

}  // namespace pinnace
