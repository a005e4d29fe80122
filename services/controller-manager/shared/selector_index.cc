#include "services/controller-manager/shared/selector_index.h"

#include <utility>

#include "services/controller-manager/shared/index_keys.h"

namespace pinnace::controller_manager {

void SelectorIndex::Put(const ObjectKey& owner, const Selector& selector) {
  Remove(owner);
  const auto count_owners = [this](absl::string_view key) -> size_t {
    const auto found = owners_by_index_key_.find(key);
    return found != owners_by_index_key_.end() ? found->second.size() : 0;
  };
  std::vector<std::string> keys = IndexKeysOfSelector(owner.ns, selector, count_owners);
  for (const std::string& key : keys) owners_by_index_key_[key].insert(owner);
  entries_[owner] = {selector, std::move(keys)};
}

void SelectorIndex::Remove(const ObjectKey& owner) {
  const auto entry = entries_.extract(owner);
  if (entry.empty()) return;
  for (const std::string& key : entry.mapped().index_keys) {
    absl::btree_set<ObjectKey>& owners = owners_by_index_key_[key];
    owners.erase(owner);
    if (owners.empty()) owners_by_index_key_.erase(key);
  }
}

std::vector<ObjectKey> SelectorIndex::Selecting(const Object& object) const {
  std::vector<ObjectKey> selecting;
  if (entries_.empty()) return selecting;
  for (const std::string& key : IndexKeysOfLabels(object.ns(), object.labels())) {
    const auto candidates = owners_by_index_key_.find(key);
    if (candidates == owners_by_index_key_.end()) continue;
    for (const ObjectKey& owner : candidates->second) {
      if (entries_.at(owner).selector.Matches(object.labels())) selecting.push_back(owner);
    }
  }
  return selecting;
}

}  // namespace pinnace::controller_manager
