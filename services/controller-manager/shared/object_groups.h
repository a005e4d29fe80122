#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/functional/function_ref.h>
#include <absl/strings/string_view.h>

#include "libs/object/object.h"

namespace pinnace::controller_manager {

// Sets of objects, each under a text key. Within a group, objects are told apart by uid.
//
//   pods_by_node.Add("node-1", pod);
//   for (const ObjectPtr& pod : pods_by_node.Get("node-1")) ...
class ObjectGroups {
 public:
  // Does nothing if the group has an object of that uid, so remove an old version first.
  void Add(absl::string_view key, const ObjectPtr& object);
  void Remove(absl::string_view key, const ObjectPtr& object);

  size_t Count(absl::string_view key) const;
  // Returns whether any object in the group satisfies `predicate`.
  bool Any(absl::string_view key, absl::FunctionRef<bool(const Object&)> predicate) const;
  // Returns the group's objects, ordered by kind, namespace and name.
  std::vector<ObjectPtr> Get(absl::string_view key) const;

 private:
  struct UidHash {
    size_t operator()(const ObjectPtr& object) const { return absl::HashOf(object->uid()); }
  };
  struct SameUid {
    bool operator()(const ObjectPtr& a, const ObjectPtr& b) const { return a->uid() == b->uid(); }
  };
  using Group = absl::flat_hash_set<ObjectPtr, UidHash, SameUid>;

  absl::flat_hash_map<std::string, Group> groups_;  // No group is empty.
};

}  // namespace pinnace::controller_manager
