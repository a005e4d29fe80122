#pragma once

#include <string>

#include <absl/container/flat_hash_map.h>

#include "libs/structural/structural_schema.h"
#include "libs/text/json.h"

// Pairs the values of an object with those of its stored version, for ratcheting.
namespace pinnace {

// Returns a text that two values share exactly if they are equal. The integer 1 is not the double
// 1.0.
std::string IdentityOf(const Json& value);

// Returns a text that two items of a list of type map share exactly if their keys are equal.
std::string KeyIdentityOf(const Json& item, const StructuralSchema& list);

// The items of a stored list of type map, by key. Of items with the same key, the first counts.
class OldItems {
 public:
  // Holds no items if `old` is null or no list, or if the schema is not that of a list of type map.
  // Both arguments must outlive this.
  OldItems(const Json* old, const StructuralSchema& list);

  // Returns the stored item that has the keys of `item`, or null if there is none.
  const Json* Find(const Json& item) const;

 private:
  const StructuralSchema& list_;
  absl::flat_hash_map<std::string, const Json*> by_key_;
};

// Whether an update leaves a value as it was. The order of a list of type map does not count. As in
// Kubernetes, an object counts as changed if it has a member that its schema does not describe.
bool IsUnchangedValue(const Json& value, const Json& old, const StructuralSchema& schema);

}  // namespace pinnace
