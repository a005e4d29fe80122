#pragma once

#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/string_view.h>

#include "libs/object/kind.h"

namespace pinnace {

// A set of kinds, with lookups by their exact names. It never changes, so threads may share it.
//
//   for (const Kind* kind : BuiltInKinds()) ...
//   BuiltInKinds().FindByName(owner.api_version, owner.kind)
class KindSet {
 public:
  // Iteration keeps the order of `kinds`.
  explicit KindSet(std::vector<const Kind*> kinds);

  auto begin() const { return kinds_.begin(); }
  auto end() const { return kinds_.end(); }
  size_t size() const { return kinds_.size(); }

  // Each of these lookups returns null if the set has no such kind.
  const Kind* FindByNumber(int number) const;
  // Looks up a kind as an owner reference or a manifest names it: "apps/v1", "ReplicaSet". A
  // custom kind answers to any version of its group.
  const Kind* FindByName(absl::string_view api_version, absl::string_view name) const;
  // Looks up a kind as gRPC calls and stored rows name it: "replicasets.apps", or "pods".
  const Kind* FindByQualifiedPlural(absl::string_view qualified_plural) const;

 private:
  std::vector<const Kind*> kinds_;
  absl::flat_hash_map<std::string, const Kind*> by_qualified_plural_;
};

// The kinds of built_in_kinds.inc, in the order of their numbers.
const KindSet& BuiltInKinds();

}  // namespace pinnace
