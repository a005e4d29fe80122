#pragma once

#include <string>
#include <vector>

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>

#include "libs/object/object_table.h"
#include "libs/object/selector.h"
#include "services/controller-manager/shared/object_groups.h"

namespace pinnace::controller_manager {

// Finds the pods that a Service selects, without trying them all. Pods are indexed only by the
// label keys that some selector in their namespace uses, so the index is empty if there is no
// Service. A namespace's pods are walked once when a label key comes into use, and once when it
// goes out of use.
//
//   pods.Track("shop", selector);
//   pods.Matching("shop", selector);
class SelectedPods {
 public:
  // Each change to `pods` must be passed to OnPodChanged() before any other call.
  explicit SelectedPods(const ObjectTable& pods) : pods_(pods) {}

  void OnPodChanged(const ObjectPtr& before, const ObjectPtr& after);

  // A selector must be a non-empty set of equalities. Each Track() is undone by one Untrack().
  void Track(const std::string& ns, const Selector& selector);
  void Untrack(const std::string& ns, const Selector& selector);
  // Returns the pods that a tracked selector matches, in the order of their names.
  std::vector<ObjectPtr> Matching(absl::string_view ns, const Selector& selector) const;

 private:
  void AddToIndex(const ObjectPtr& pod, absl::string_view label_key);
  void RemoveFromIndex(const ObjectPtr& pod, absl::string_view label_key);

  const ObjectTable& pods_;
  // How many tracked selectors use each label key, by namespace.
  absl::flat_hash_map<std::string, absl::btree_map<std::string, int>> key_uses_;
  ObjectGroups by_label_;
};

}  // namespace pinnace::controller_manager
