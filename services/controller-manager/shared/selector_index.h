#pragma once

#include <string>
#include <vector>

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>

#include "libs/object/object.h"
#include "libs/object/selector.h"

namespace pinnace::controller_manager {

// Finds the selectors that match an object, without trying them all. Each selector is stored under
// the key of its owner, such as a ReplicaSet or a Service.
//
//   index.Put({"shop", "web"}, selector);
//   for (const ObjectKey& key : index.Selecting(*pod)) queue.Add(key);
class SelectorIndex {
 public:
  // Adds the owner's selector, or replaces it.
  void Put(const ObjectKey& owner, const Selector& selector);
  void Remove(const ObjectKey& owner);

  // Returns the owners in the object's namespace whose selectors match it.
  std::vector<ObjectKey> Selecting(const Object& object) const;

 private:
  struct Entry {
    Selector selector;
    std::vector<std::string> index_keys;
  };

  absl::flat_hash_map<ObjectKey, Entry> entries_;
  absl::flat_hash_map<std::string, absl::btree_set<ObjectKey>> owners_by_index_key_;
};

}  // namespace pinnace::controller_manager
