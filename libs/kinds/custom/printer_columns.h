#pragma once

#include <optional>
#include <vector>

#include <absl/time/time.h>

#include "libs/catalog/kind_rules.h"
#include "libs/structural/json_path.h"
#include "pinnace/apiextensions/v1/custom_resource_definition.pb.h"
#include "pinnace/v1/custom_object.pb.h"

namespace pinnace {

// The columns of `get` for one version of a custom kind: the name, and then the version's
// additionalPrinterColumns, or the age if it has none.
class PrinterColumns {
 public:
  explicit PrinterColumns(const apiextensions::v1::CustomResourceDefinitionVersion& version);

  // The result points into this object.
  std::vector<Column> Columns() const;
  // Returns a cell for each column. It is null where the object has no value of the column's type.
  std::vector<Json> Cells(const v1::CustomObject& object, absl::Time now) const;

 private:
  struct Defined {
    apiextensions::v1::CustomResourceColumnDefinition definition;
    std::optional<JsonPath> path;  // Absent if the path cannot be parsed.
  };

  std::vector<Defined> columns_;
};

}  // namespace pinnace
