#include "libs/catalog/kind_rules.h"

#include <cstdint>

#include <absl/strings/numbers.h>

namespace pinnace {

std::vector<Json> KindRules::JsonCells(const Message& object, const std::vector<Column>& columns,
                                       absl::Time now) const {
  const std::vector<std::string> texts = Cells(object, now);
  std::vector<Json> cells;
  cells.reserve(texts.size());
  for (size_t i = 0; i < texts.size(); ++i) {
    int64_t number = 0;
    if (columns[i].integer && absl::SimpleAtoi(texts[i], &number)) {
      cells.emplace_back(number);
    } else {
      cells.emplace_back(texts[i]);
    }
  }
  return cells;
}

}  // namespace pinnace
