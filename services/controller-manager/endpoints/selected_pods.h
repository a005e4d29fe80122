#pragma once

#include <string>
#include <vector>

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>

#include "libs/object/object_table.h"
#include "libs/object/selector.h"
#include "services/controller-manager/shared/object_groups.h"

namespace pinnace::controller_manager {

// Finds the pods that a Service selects, without trying them all. It files pods only under the
// label keys that some selector of their namespace names, so without a Service it holds nothing.
// A namespace's pods are walked once when a key comes into use, and once when it goes out of use.
//
//   pods.Track("shop", selector);
//   pods.Matching("shop", selector);
class SelectedPods {
 public:
  // Each change to `pods` must be passed to OnPodChanged() before any other call.
  explicit SelectedPods(const ObjectTable& pods) : pods_(pods) {}

  void OnPodChanged(const ObjectPtr& before, const ObjectPtr& after);

  // Selectors are sets of equalities, and not empty. Each Track() is undone by one Untrack().
  void Track(const std::string& ns, const Selector& selector);
  void Untrack(const std::string& ns, const Selector& selector);
  // By name. The selector must be tracked.
  std::vector<ObjectPtr> Matching(absl::string_view ns, const Selector& selector) const;

 private:
  void File(const ObjectPtr& pod, absl::string_view key);
  void Unfile(const ObjectPtr& pod, absl::string_view key);

  const ObjectTable& pods_;
  // How many selectors name each label key, by namespace.
  absl::flat_hash_map<std::string, absl::btree_map<std::string, int>> uses_;
  ObjectGroups by_label_;
};

}  // namespace pinnace::controller_manager
