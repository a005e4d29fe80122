#include "services/controller-manager/shared/selector_index.h"

#include <utility>

#include "services/controller-manager/shared/index_keys.h"

namespace pinnace::controller_manager {

void SelectorIndex::Put(const ObjectKey& controller, const Selector& selector) {
  Remove(controller);
  std::vector<std::string> keys =
      IndexKeysOfSelector(controller.ns, selector, [&](absl::string_view key) {
        const auto found = by_label_key_.find(key);
        return found == by_label_key_.end() ? size_t{0} : found->second.size();
      });
  for (const std::string& key : keys) by_label_key_[key].insert(controller);
  entries_[controller] = {selector, std::move(keys)};
}

void SelectorIndex::Remove(const ObjectKey& controller) {
  const auto entry = entries_.extract(controller);
  if (entry.empty()) return;
  for (const std::string& key : entry.mapped().label_keys) {
    absl::btree_set<ObjectKey>& controllers = by_label_key_[key];
    controllers.erase(controller);
    if (controllers.empty()) by_label_key_.erase(key);
  }
}

std::vector<ObjectKey> SelectorIndex::Selecting(const Object& pod) const {
  std::vector<ObjectKey> selecting;
  if (entries_.empty()) return selecting;
  for (const std::string& key : IndexKeysOfLabels(pod.ns(), pod.labels())) {
    const auto candidates = by_label_key_.find(key);
    if (candidates == by_label_key_.end()) continue;
    for (const ObjectKey& controller : candidates->second) {
      if (entries_.at(controller).selector.Matches(pod.labels())) selecting.push_back(controller);
    }
  }
  return selecting;
}

}  // namespace pinnace::controller_manager
