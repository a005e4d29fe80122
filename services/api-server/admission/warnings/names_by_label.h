#pragma once

#include <string>

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>
#include <absl/strings/string_view.h>

#include "libs/object/labels.h"
#include "libs/object/selector.h"

namespace pinnace::api_server {

// An index from a namespace and a label to names, so that a match need not try every object.
class NamesByLabel {
 public:
  using Names = absl::btree_set<std::string>;

  // Adds `name` under that label if `present`, and otherwise removes it from there.
  void Set(absl::string_view ns, Labels::Label label, absl::string_view name, bool present);

  // Adds to `found` the names under `label`.
  void Collect(absl::string_view ns, Labels::Label label, Names& found) const;
  // Adds to `found` the names under any label that an In requirement accepts.
  void Collect(absl::string_view ns, const Requirement& requirement, Names& found) const;

  // Returns the In requirement of `selector` that has the fewest names under its labels, or null if
  // the selector has no In requirement. A tie goes to the first requirement.
  const Requirement* Narrowest(absl::string_view ns, const Selector& selector) const;

 private:
  absl::flat_hash_map<std::string, Names> names_;  // No set in it is empty.
};

}  // namespace pinnace::api_server
