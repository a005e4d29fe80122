#pragma once

#include <utility>
#include <vector>

#include <absl/container/btree_map.h>
#include <absl/strings/string_view.h>

#include "libs/object/object.h"

namespace pinnace {

// The objects of one kind, ordered by namespace and then name.
//
//   for (const auto& [key, pod] : pods) ...
class ObjectTable {
 public:
  // Returns the object with the given key, or null if there is none.
  const ObjectPtr& Find(absl::string_view ns, absl::string_view name) const;
  const ObjectPtr& Find(const ObjectKey& key) const { return Find(key.ns, key.name); }
  std::vector<ObjectPtr> InNamespace(absl::string_view ns) const;

  // Put() and Remove() return the object that had the key before, or null if none did.
  ObjectPtr Put(ObjectPtr object);
  ObjectPtr Remove(absl::string_view ns, absl::string_view name);

  auto begin() const { return objects_.begin(); }
  auto end() const { return objects_.end(); }
  // Returns an iterator to the first entry at or after the given key.
  auto LowerBound(absl::string_view ns, absl::string_view name) const {
    return objects_.lower_bound(KeyView(ns, name));
  }
  size_t size() const { return objects_.size(); }
  bool empty() const { return objects_.empty(); }

 private:
  // A key that does not own its text, so that a lookup copies nothing.
  struct KeyView {
    KeyView(absl::string_view ns, absl::string_view name) : ns(ns), name(name) {}
    KeyView(const ObjectKey& key) : ns(key.ns), name(key.name) {}  // NOLINT(*-explicit-*)
    absl::string_view ns;
    absl::string_view name;
  };
  struct Order {
    using is_transparent = void;
    bool operator()(KeyView a, KeyView b) const {
      const int by_namespace = a.ns.compare(b.ns);
      return by_namespace != 0 ? by_namespace < 0 : a.name < b.name;
    }
  };

  absl::btree_map<ObjectKey, ObjectPtr, Order> objects_;
};

}  // namespace pinnace
