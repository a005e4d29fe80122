#include "services/api-server/registry/advice/advice_index.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "libs/contracts/scheduler_service.h"
#include "libs/views/pod_status.h"
#include "services/api-server/registry/advice/pod_spec_of.h"

namespace pinnace::api_server {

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
    const bool was_bare =
        before && !before->controller() && bare_pods_.Remove(before->ns(), before->name());
    const bool is_bare =
        after && !after->controller() && !after->terminating() && !HasEnded(*after);
    if (is_bare) bare_pods_.Put(after);
    if (was_bare && is_bare && before->labels() == after->labels()) return;
    if (was_bare) FileBarePod(*before, false);
    if (is_bare) FileBarePod(*after, true);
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

const PodClaim& AdviceIndex::ClaimOf(absl::string_view ns, const std::string& title) const {
  return controllers_.at({std::string(ns), title}).claim;
}

AdviceIndex::Names AdviceIndex::ControllersSelecting(absl::string_view ns,
                                                     const Labels& labels) const {
  Names titles;
  by_selector_.Collect(ns, Labels::Label(), titles);
  for (const Labels::Label& label : labels) by_selector_.Collect(ns, label, titles);
  absl::erase_if(titles, [&](const std::string& title) {
    return !ClaimOf(ns, title).selector.Matches(labels);
  });
  return titles;
}

AdviceIndex::Names AdviceIndex::ControllersWithTemplateMatching(absl::string_view ns,
                                                                const Selector& selector) const {
  Names titles;
  if (const Requirement* narrowest = by_template_.Narrowest(ns, selector)) {
    by_template_.Collect(ns, *narrowest, titles);
  } else {
    for (const auto& [key, controller] : controllers_) {
      if (key.ns == ns) titles.insert(key.name);
    }
  }
  absl::erase_if(titles, [&](const std::string& title) {
    return !selector.Matches(Labels(ClaimOf(ns, title).template_labels));
  });
  return titles;
}

AdviceIndex::Names AdviceIndex::BarePodsMatching(absl::string_view ns,
                                                 const Selector& selector) const {
  Names names;
  if (const Requirement* narrowest = bare_pods_by_label_.Narrowest(ns, selector)) {
    bare_pods_by_label_.Collect(ns, *narrowest, names);
  } else {
    for (const ObjectPtr& pod : bare_pods_.InNamespace(ns)) names.emplace(pod->name());
  }
  absl::erase_if(names, [&](const std::string& name) {
    return !selector.Matches(bare_pods_.Find(ns, name)->labels());
  });
  return names;
}

void AdviceIndex::FileBarePod(const Object& pod, bool filed) {
  for (const Labels::Label& label : pod.labels()) {
    bare_pods_by_label_.Set(pod.ns(), label, pod.name(), filed);
  }
}

void AdviceIndex::FileController(absl::string_view ns, const std::string& title, bool filed) {
  const auto& [claim, under] = controllers_.at({std::string(ns), title});
  for (const std::string& value : under.values) {
    by_selector_.Set(ns, {under.key, value}, title, filed);
  }
  for (const auto& label : claim.template_labels) {
    by_template_.Set(ns, {label.first, label.second}, title, filed);
  }
}

void AdviceIndex::ApplyToController(const ObjectPtr& before, const ObjectPtr& after) {
  if (before && after && before->terminating() == after->terminating() &&
      before->owners() == after->owners() && before->spec_bytes() == after->spec_bytes()) {
    return;
  }
  const Object& controller = after ? *after : *before;
  const ObjectKey key = {std::string(controller.ns()),
                         TitleOf(controller.kind(), controller.name())};
  if (controllers_.contains(key)) FileController(key.ns, key.name, false);
  controllers_.erase(key);
  if (!after || after->terminating()) return;
  const std::optional<PodClaim> claim = PodClaim::Of(*after->ToMessage());
  if (!claim) return;
  const Requirement* narrowest = by_selector_.Narrowest(key.ns, claim->selector);
  controllers_.emplace(
      key, Controller{*claim, narrowest != nullptr ? *narrowest : Requirement{.values = {""}}});
  FileController(key.ns, key.name, true);
}

void AdviceIndex::CountNode(const Object& node, int step) {
  node_count_ += step;
  for (const auto& [key, value] : node.labels()) {
    if ((node_label_keys_[key] += step) == 0) node_label_keys_.erase(key);
  }
}

}  // namespace pinnace::api_server
