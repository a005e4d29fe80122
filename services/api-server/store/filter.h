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

  // Returns a BadRequest if a selector is not valid, and NotFound if `catalog` lacks the kind.
  static absl::StatusOr<Filter> Parse(const Catalog& catalog, const Selection& selection);
  // Parses a selection that has no kind, as a filter of all custom kinds but those of `except`.
  static absl::StatusOr<Filter> ParseForCustomKinds(const Selection& selection,
                                                    std::vector<const Kind*> except);

  // The kind, or null for a filter of all custom kinds.
  const Kind* kind() const { return served_ != nullptr ? &served_->kind : nullptr; }
  // Whether `catalog` still serves what the filter was made for.
  bool IsServedBy(const Catalog& catalog) const;
  // Whether the field selector is not applied, because it is about the content of a custom object
  // in a particular version. A watch then fills in WatchBatch::replaced.
  bool leaves_fields_to_reader() const { return leaves_fields_to_reader_; }
  const Index& index() const { return index_; }

  bool Matches(const Object& object) const;
  // Returns the objects of `table` that match, in the table's order.
  std::vector<ObjectPtr> Select(const ObjectTable& table) const;

 private:
  const KindVersion* served_ = nullptr;  // Null for a filter of all custom kinds.
  SharedCustomKind custom_;              // Keeps `served_` alive, if its kind is custom.
  std::string version_;                  // The selection's, so it may be empty.
  std::vector<const Kind*> except_;
  bool leaves_fields_to_reader_ = false;
  std::string ns_;  // Empty for all namespaces.
  Selector labels_;
  FieldSelector fields_;
  Index index_;
};

}  // namespace pinnace::api_server
