#include "services/api-server/admission/warnings/warning_index.h"

#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "libs/contracts/scheduler_service.h"
#include "libs/views/pod_status.h"
#include "libs/views/workloads.h"
#include "services/api-server/admission/warnings/pod_spec_of.h"

namespace pinnace::api_server {

std::optional<WorkloadLabels> WorkloadLabels::Of(const Message& object) {
  const v1::PodTemplateSpec* pod_template = PodTemplateIn(object);
  if (pod_template == nullptr || &KindOf(object) == &kinds::kJob) return std::nullopt;
  const ObjectPtr workload = Object::From(object);
  if (workload->controller() != nullptr) return std::nullopt;
  return WorkloadLabels{.selector = SelectorOf(*workload),
                        .template_labels = pod_template->metadata().labels(),
                        .kind = &workload->kind()};
}

std::string WarningIndex::TitleOf(const Kind& kind, absl::string_view name) {
  return absl::StrCat(kind.name, " \"", name, "\"");
}

void WarningIndex::Apply(const ObjectPtr& before, const ObjectPtr& after) {
  const Kind& kind = after ? after->kind() : before->kind();
  if (&kind == &kinds::kPod) {
    ApplyToPod(before, after);
  } else if (&kind == &kinds::kNode) {
    ApplyToNode(before, after);
  } else if (&kind == &kinds::kLease) {
    if (after) ApplyToLease(*after);
  } else if (IsWorkload(kind)) {
    ApplyToWorkload(before, after);
  }
}

const WorkloadLabels& WarningIndex::LabelsOf(absl::string_view ns, const std::string& title) const {
  return workloads_.at({std::string(ns), title}).labels;
}

WarningIndex::Names WarningIndex::WorkloadsSelecting(absl::string_view ns,
                                                     const Labels& labels) const {
  Names titles;
  workloads_by_selector_.Collect(ns, Labels::Label(), titles);
  for (const Labels::Label& label : labels) workloads_by_selector_.Collect(ns, label, titles);
  absl::erase_if(titles, [&](const std::string& title) {
    return !LabelsOf(ns, title).selector.Matches(labels);
  });
  return titles;
}

WarningIndex::Names WarningIndex::WorkloadsWithTemplateMatching(absl::string_view ns,
                                                                const Selector& selector) const {
  Names titles;
  if (const Requirement* narrowest = workloads_by_template_.Narrowest(ns, selector)) {
    workloads_by_template_.Collect(ns, *narrowest, titles);
  } else {
    for (const auto& [key, workload] : workloads_) {
      if (key.ns == ns) titles.insert(key.name);
    }
  }
  absl::erase_if(titles, [&](const std::string& title) {
    return !selector.Matches(Labels(LabelsOf(ns, title).template_labels));
  });
  return titles;
}

WarningIndex::Names WarningIndex::BarePodsMatching(absl::string_view ns,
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

void WarningIndex::ApplyToPod(const ObjectPtr& before, const ObjectPtr& after) {
  bool was_bare = false;
  if (before && !before->controller()) {
    const ObjectPtr removed = bare_pods_.Remove(before->ns(), before->name());
    was_bare = removed != nullptr;
  }
  const bool is_bare = after && !after->controller() && !after->terminating() && !HasEnded(*after);
  if (is_bare) bare_pods_.Put(after);

  if (was_bare && is_bare && before->labels() == after->labels()) return;
  if (was_bare) IndexBarePod(*before, /*present=*/false);
  if (is_bare) IndexBarePod(*after, /*present=*/true);
}

void WarningIndex::ApplyToNode(const ObjectPtr& before, const ObjectPtr& after) {
  if (before && after && before->labels() == after->labels()) return;
  if (before) CountNode(*before, /*change=*/-1);
  if (after) CountNode(*after, /*change=*/1);
}

void WarningIndex::ApplyToWorkload(const ObjectPtr& before, const ObjectPtr& after) {
  const bool is_unchanged = before && after && before->terminating() == after->terminating() &&
                            before->owners() == after->owners() &&
                            before->spec_bytes() == after->spec_bytes();
  if (is_unchanged) return;

  const Object& object = after ? *after : *before;
  const ObjectKey key = {std::string(object.ns()), TitleOf(object.kind(), object.name())};
  if (workloads_.contains(key)) {
    IndexWorkload(key, /*present=*/false);
    workloads_.erase(key);
  }
  if (!after || after->terminating()) return;

  const std::optional<WorkloadLabels> labels = WorkloadLabels::Of(*after->ToMessage());
  if (!labels) return;
  const Requirement* narrowest = workloads_by_selector_.Narrowest(key.ns, labels->selector);
  Requirement indexed_under = narrowest != nullptr ? *narrowest : Requirement{.values = {""}};
  workloads_.emplace(key, Workload{*labels, std::move(indexed_under)});
  IndexWorkload(key, /*present=*/true);
}

void WarningIndex::ApplyToLease(const Object& lease) {
  if (lease.name() != kSchedulerName || lease.ns() != kSystemNamespace) return;
  const absl::string_view profiles =
      lease.Annotation(kSchedulerProfilesAnnotation).value_or(kDefaultScheduler);
  scheduler_profiles_ = absl::StrSplit(profiles, ',');
}

void WarningIndex::IndexBarePod(const Object& pod, bool present) {
  for (const Labels::Label& label : pod.labels()) {
    bare_pods_by_label_.Set(pod.ns(), label, pod.name(), present);
  }
}

void WarningIndex::IndexWorkload(const ObjectKey& key, bool present) {
  const Workload& workload = workloads_.at(key);
  const std::string& title = key.name;
  for (const std::string& value : workload.indexed_under.values) {
    workloads_by_selector_.Set(key.ns, {workload.indexed_under.key, value}, title, present);
  }
  for (const auto& label : workload.labels.template_labels) {
    workloads_by_template_.Set(key.ns, {label.first, label.second}, title, present);
  }
}

void WarningIndex::CountNode(const Object& node, int change) {
  node_count_ += change;
  for (const auto& [key, value] : node.labels()) {
    int& nodes_with_key = node_label_keys_[key];
    nodes_with_key += change;
    if (nodes_with_key == 0) node_label_keys_.erase(key);
  }
}

}  // namespace pinnace::api_server
