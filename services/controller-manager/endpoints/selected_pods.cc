#include "services/controller-manager/endpoints/selected_pods.h"

#include "services/controller-manager/shared/index_keys.h"

namespace pinnace::controller_manager {

void SelectedPods::OnPodChanged(const ObjectPtr& before, const ObjectPtr& after) {
  const auto uses = key_uses_.find((after ? after : before)->ns());
  if (uses == key_uses_.end()) return;
  for (const auto& [label_key, count] : uses->second) {
    if (before) RemoveFromIndex(before, label_key);
    if (after) AddToIndex(after, label_key);
  }
}

void SelectedPods::Track(const std::string& ns, const Selector& selector) {
  for (const Requirement& requirement : selector.requirements()) {
    int& uses = key_uses_[ns][requirement.key];
    ++uses;
    if (uses > 1) continue;
    for (const ObjectPtr& pod : pods_.InNamespace(ns)) AddToIndex(pod, requirement.key);
  }
}

void SelectedPods::Untrack(const std::string& ns, const Selector& selector) {
  absl::btree_map<std::string, int>& uses = key_uses_[ns];
  for (const Requirement& requirement : selector.requirements()) {
    --uses[requirement.key];
    if (uses[requirement.key] > 0) continue;
    uses.erase(requirement.key);
    for (const ObjectPtr& pod : pods_.InNamespace(ns)) RemoveFromIndex(pod, requirement.key);
  }
  if (uses.empty()) key_uses_.erase(ns);
}

std::vector<ObjectPtr> SelectedPods::Matching(absl::string_view ns,
                                              const Selector& selector) const {
  const auto count_pods = [this](absl::string_view key) { return by_label_.Count(key); };
  // An equality has exactly one index key.
  std::vector<ObjectPtr> pods =
      by_label_.Get(IndexKeysOfSelector(ns, selector, count_pods).front());
  std::erase_if(pods, [&](const ObjectPtr& pod) { return !selector.Matches(pod->labels()); });
  return pods;
}

void SelectedPods::AddToIndex(const ObjectPtr& pod, absl::string_view label_key) {
  if (const auto value = pod->labels().Find(label_key)) {
    by_label_.Add(IndexKeyOfLabel(pod->ns(), label_key, *value), pod);
  }
}

void SelectedPods::RemoveFromIndex(const ObjectPtr& pod, absl::string_view label_key) {
  if (const auto value = pod->labels().Find(label_key)) {
    by_label_.Remove(IndexKeyOfLabel(pod->ns(), label_key, *value), pod);
  }
}

}  // namespace pinnace::controller_manager
