#include "libs/kinds/custom/printer_columns.h"

#include <cmath>
#include <cstdint>
#include <string>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/codec/object_json.h"
#include "libs/kinds/common/table_columns.h"

namespace pinnace {
namespace {

using ColumnDefinition = apiextensions::v1::CustomResourceColumnDefinition;

ColumnDefinition AgeColumnDefinition() {
  ColumnDefinition age;
  age.set_name(std::string(kAgeColumn.name));
  age.set_description(std::string(kAgeColumn.description));
  age.set_type("date");
  age.set_json_path(".metadata.creationTimestamp");
  return age;
}

Json DateCell(const Json& value, absl::Time now) {
  if (!value.is_string()) return nullptr;
  if (value.get_string().empty()) return kUnknownCell;
  absl::Time time;
  if (!absl::ParseTime(absl::RFC3339_full, View(value.get_string()), &time, nullptr)) {
    return "<invalid>";
  }
  return Json(FormatAge(now - time));
}

Json IntegerCell(const Json& value) {
  if (value.is_int64()) return value;
  constexpr double kInt64Limit = 0x1p63;
  if (!value.is_double() || std::abs(value.get_double()) >= kInt64Limit) return nullptr;
  return static_cast<int64_t>(value.get_double());
}

// Returns `value` as a cell of a column of this type.
Json CellOfType(const std::string& type, const Json& value, absl::Time now) {
  if (type == "integer") return IntegerCell(value);
  if (type == "number") return value.is_number() ? value : Json();
  if (type == "boolean") return value.is_bool() ? value : Json();
  if (type == "date") return DateCell(value, now);
  if (value.is_string()) return value;
  if (value.is_null()) return "<no value>";
  return Json(WriteJson(value, kCanonicalJson));
}

}  // namespace

PrinterColumns::PrinterColumns(const apiextensions::v1::CustomResourceDefinitionVersion& version) {
  for (const ColumnDefinition& column : version.additional_printer_columns()) {
    columns_.push_back({column});
  }
  if (columns_.empty()) columns_.push_back({AgeColumnDefinition()});
  for (auto& [definition, path] : columns_) {
    if (definition.description().empty()) {
      definition.set_description(absl::StrCat("The value at ", definition.json_path(), "."));
    }
    absl::StatusOr<JsonPath> parsed = JsonPath::Parse(definition.json_path());
    if (parsed.ok()) path = *std::move(parsed);
  }
}

std::vector<Column> PrinterColumns::Columns() const {
  std::vector<Column> columns = {kNameColumn};
  for (const auto& [definition, path] : columns_) {
    columns.push_back({.name = definition.name(),
                       .description = definition.description(),
                       .wide = definition.priority() != 0,
                       .integer = definition.type() == "integer",
                       .type = definition.type(),
                       .format = definition.format(),
                       .priority = definition.priority()});
  }
  return columns;
}

std::vector<Json> PrinterColumns::Cells(const v1::CustomObject& object, absl::Time now) const {
  const Json whole = ToJson(object);
  std::vector<Json> cells;
  cells.emplace_back(object.metadata().name());
  for (const auto& [definition, path] : columns_) {
    const Json* value = path ? path->First(whole) : nullptr;
    cells.push_back(value != nullptr ? CellOfType(definition.type(), *value, now) : Json());
  }
  return cells;
}

}  // namespace pinnace
