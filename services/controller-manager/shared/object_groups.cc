#include "services/controller-manager/shared/object_groups.h"

#include <tuple>

#include <absl/algorithm/container.h>

namespace pinnace::controller_manager {

void ObjectGroups::Add(absl::string_view key, const ObjectPtr& object) {
  groups_[key].insert(object);
}

void ObjectGroups::Remove(absl::string_view key, const ObjectPtr& object) {
  const auto group = groups_.find(key);
  if (group == groups_.end()) return;
  group->second.erase(object);
  if (group->second.empty()) groups_.erase(group);
}

size_t ObjectGroups::Count(absl::string_view key) const {
  const auto group = groups_.find(key);
  return group == groups_.end() ? 0 : group->second.size();
}

bool ObjectGroups::Any(absl::string_view key,
                       absl::FunctionRef<bool(const Object&)> predicate) const {
  const auto group = groups_.find(key);
  if (group == groups_.end()) return false;
  return absl::c_any_of(group->second, [&](const ObjectPtr& object) { return predicate(*object); });
}

std::vector<ObjectPtr> ObjectGroups::Get(absl::string_view key) const {
  const auto group = groups_.find(key);
  if (group == groups_.end()) return {};
  std::vector<ObjectPtr> objects(group->second.begin(), group->second.end());
  absl::c_sort(objects, [](const ObjectPtr& a, const ObjectPtr& b) {
    if (&a->kind() != &b->kind()) return KindOrder()(&a->kind(), &b->kind());
    return std::tuple(a->ns(), a->name()) < std::tuple(b->ns(), b->name());
  });
  return objects;
}

}  // namespace pinnace::controller_manager
