#include "libs/object/object_table.h"

namespace pinnace {

const ObjectPtr& ObjectTable::Find(absl::string_view ns, absl::string_view name) const {
  static const ObjectPtr kNone;
  const auto found = objects_.find(KeyView(ns, name));
  return found == objects_.end() ? kNone : found->second;
}

std::vector<ObjectPtr> ObjectTable::InNamespace(absl::string_view ns) const {
  std::vector<ObjectPtr> objects;
  for (auto entry = LowerBound(ns, ""); entry != end() && entry->first.ns == ns; ++entry) {
    objects.push_back(entry->second);
  }
  return objects;
}

ObjectPtr ObjectTable::Put(ObjectPtr object) {
  const auto position = objects_.lower_bound(KeyView(object->ns(), object->name()));
  if (position != objects_.end() && position->first.name == object->name() &&
      position->first.ns == object->ns()) {
    return std::exchange(position->second, std::move(object));
  }
  ObjectKey key = object->key();
  objects_.try_emplace(position, std::move(key), std::move(object));
  return nullptr;
}

ObjectPtr ObjectTable::Remove(absl::string_view ns, absl::string_view name) {
  const auto found = objects_.find(KeyView(ns, name));
  if (found == objects_.end()) return nullptr;
  ObjectPtr removed = std::move(found->second);
  objects_.erase(found);
  return removed;
}

}  // namespace pinnace
