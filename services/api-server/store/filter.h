#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "libs/catalog/catalog.h"
#include "libs/catalog/field_selector.h"
#include "libs/client/client.h"
#include "libs/object/object_table.h"
#include "libs/object/selector.h"

namespace pinnace::api_server {

// Watches are indexed by a label, or by kFieldIndex or kNamespaceIndex. No label can have these
// keys.
inline constexpr char kFieldIndex[] = "/field";  // The kind's KindVersion::indexed_field.
inline constexpr char kNamespaceIndex[] = "/namespace";

// A Selection, parsed. The selection's `nodes` are values of the kind's indexed field, which is a
// pod's node, and the name of a Node or of its Lease.
class Filter {
 public:
  // The index that finds the changes which a filter may match.
  struct Index {
    std::string name;  // kFieldIndex, kNamespaceIndex or the key of a label.
    // Every match has one of these values, which are sorted and distinct. If there are none, the
    // filter has no index.
    std::vector<std::string> values;
  };

  // Returns a BadRequest if a selector is not valid. `catalog` must have the selection's kind.
  static absl::StatusOr<Filter> Parse(const Catalog& catalog, const Selection& selection);

  const Kind& kind() const { return served_->kind; }
  const Index& index() const { return index_; }

  bool Matches(const Object& object) const;
  // Returns the objects of `table` that match, in the table's order.
  std::vector<ObjectPtr> Select(const ObjectTable& table) const;

 private:
  const KindVersion* served_ = nullptr;
  std::string ns_;  // Empty for all namespaces.
  Selector labels_;
  FieldSelector fields_;
  Index index_;
};

}  // namespace pinnace::api_server
