#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "libs/api/field_selector.h"
#include "libs/api/object_table.h"
#include "libs/api/selector.h"
#include "libs/client/client.h"

namespace pinnace {

// What watches are indexed by: a pod's node, and any other object's name. For a Node and for its
// Lease, that is the node too.
absl::string_view IndexKeyOf(const Object& object);

// A Selection, parsed.
class Filter {
 public:
  // The error is a BadRequest.
  static absl::StatusOr<Filter> Parse(const Selection& selection);

  const Kind& kind() const { return *kind_; }
  bool Matches(const Object& object) const;
  // Those that match, in the table's order.
  std::vector<ObjectPtr> Select(const ObjectTable& table) const;
  // Unless this is empty, every match has one of these index keys. Sorted and distinct.
  const std::vector<std::string>& index_keys() const { return index_keys_; }

 private:
  const Kind* kind_ = nullptr;
  std::string ns_;
  Selector labels_;
  FieldSelector fields_;
  std::vector<std::string> index_keys_;
};

}  // namespace pinnace
