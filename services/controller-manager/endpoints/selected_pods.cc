#include "services/controller-manager/endpoints/selected_pods.h"

#include "services/controller-manager/shared/index_keys.h"

namespace pinnace::controller_manager {

void SelectedPods::OnPodChanged(const ObjectPtr& before, const ObjectPtr& after) {
  const auto uses = uses_.find((after ? after : before)->ns());
  if (uses == uses_.end()) return;
  for (const auto& [key, count] : uses->second) {
    if (before) Unfile(before, key);
    if (after) File(after, key);
  }
}

void SelectedPods::Track(const std::string& ns, const Selector& selector) {
  for (const Requirement& requirement : selector.requirements()) {
    if (++uses_[ns][requirement.key] > 1) continue;
    for (const ObjectPtr& pod : pods_.InNamespace(ns)) File(pod, requirement.key);
  }
}

void SelectedPods::Untrack(const std::string& ns, const Selector& selector) {
  absl::btree_map<std::string, int>& uses = uses_[ns];
  for (const Requirement& requirement : selector.requirements()) {
    if (--uses[requirement.key] > 0) continue;
    uses.erase(requirement.key);
    for (const ObjectPtr& pod : pods_.InNamespace(ns)) Unfile(pod, requirement.key);
  }
  if (uses.empty()) uses_.erase(ns);
}

std::vector<ObjectPtr> SelectedPods::Matching(absl::string_view ns,
                                              const Selector& selector) const {
  const auto crowd = [this](absl::string_view key) { return by_label_.Count(key); };
  std::vector<ObjectPtr> pods = by_label_.Get(IndexKeysOfSelector(ns, selector, crowd).front());
  std::erase_if(pods, [&](const ObjectPtr& pod) { return !selector.Matches(pod->labels()); });
  return pods;
}

void SelectedPods::File(const ObjectPtr& pod, absl::string_view key) {
  if (const auto value = pod->labels().Find(key)) {
    by_label_.Add(IndexKeyOfLabel(pod->ns(), key, *value), pod);
  }
}

void SelectedPods::Unfile(const ObjectPtr& pod, absl::string_view key) {
  if (const auto value = pod->labels().Find(key)) {
    by_label_.Remove(IndexKeyOfLabel(pod->ns(), key, *value), pod);
  }
}

}  // namespace pinnace::controller_manager
