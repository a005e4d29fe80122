#pragma once

#include <string>
#include <vector>

#include <absl/strings/string_view.h>

namespace pinnace {

// Rows in aligned columns. A later Take() keeps the earlier widths unless a cell has outgrown one.
class Table {
 public:
  void Add(std::vector<std::string> cells);
  // Returns the text of the rows that were added since the last call.
  std::string Take(absl::string_view indent = {});

 private:
  std::vector<std::vector<std::string>> rows_;
  std::vector<size_t> widths_;
};

}  // namespace pinnace
