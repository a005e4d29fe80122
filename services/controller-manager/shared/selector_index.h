#pragma once

#include <string>
#include <vector>

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>

#include "libs/object/object.h"
#include "libs/object/selector.h"

namespace pinnace::controller_manager {

// Finds the controllers whose selectors match a pod, without trying them all.
//
//   index.Put({"shop", "web"}, selector);
//   for (const ObjectKey& key : index.Selecting(*pod)) queue.Add(key);
class SelectorIndex {
 public:
  void Put(const ObjectKey& controller, const Selector& selector);
  void Remove(const ObjectKey& controller);

  // Only those in the pod's namespace.
  std::vector<ObjectKey> Selecting(const Object& pod) const;

 private:
  struct Entry {
    Selector selector;
    std::vector<std::string> label_keys;
  };

  absl::flat_hash_map<ObjectKey, Entry> entries_;
  absl::flat_hash_map<std::string, absl::btree_set<ObjectKey>> by_label_key_;
};

}  // namespace pinnace::controller_manager
