#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "libs/catalog/kind_version.h"
#include "libs/object/object.h"

namespace pinnace {

// Selects objects of one kind by the few fields that the kind offers for it.
//
//   FieldSelector::Parse(pods, "spec.nodeName=node-1,status.phase!=Failed")
class FieldSelector {
 public:
  // Makes a selector that matches every object.
  FieldSelector() = default;

  // Fails with a BadRequest if `text` is malformed or names a field that the kind does not offer.
  static absl::StatusOr<FieldSelector> Parse(const KindVersion& served, absl::string_view text);

  bool Matches(const Object& object) const;
  // Whether a term is about the content of a custom object, which may differ between its versions.
  bool ReadsCustomContent() const;
  bool empty() const { return terms_.empty(); }
  // Returns the value that `field` must equal, if the selector has such a term. The store chooses
  // an index by it.
  std::optional<absl::string_view> RequiredValue(absl::string_view field) const;

 private:
  struct Term {
    const SelectableField* field;
    bool equal;
    std::string value;
  };

  std::vector<Term> terms_;
};

}  // namespace pinnace
