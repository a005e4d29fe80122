#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "libs/catalog/field_selector.h"
#include "libs/client/client.h"
#include "libs/object/object_table.h"
#include "libs/object/selector.h"

namespace pinnace::api_server {

// A pod's node, and any other object's name. For a Node and for its Lease, that is the node too.
absl::string_view IndexKeyOf(const Object& object);

// Watches are indexed by that, by namespace, or by a label. No label can have these keys.
inline constexpr char kKeyIndex[] = "/key";
inline constexpr char kNamespaceIndex[] = "/namespace";

// A Selection, parsed.
class Filter {
 public:
  // The error is a BadRequest.
  static absl::StatusOr<Filter> Parse(const Selection& selection);

  const Kind& kind() const { return *kind_; }
  bool Matches(const Object& object) const;
  // Those that match, in the table's order.
  std::vector<ObjectPtr> Select(const ObjectTable& table) const;

  struct Index {
    std::string name;
    std::vector<std::string> values;  // Sorted and distinct.
  };
  // Unless it has no values, every match has one of them.
  const Index& index() const { return index_; }

 private:
  const Kind* kind_ = nullptr;
  std::string ns_;
  Selector labels_;
  FieldSelector fields_;
  Index index_;
};

}  // namespace pinnace::api_server
