#include "libs/text/table.h"

#include <algorithm>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/base/text.h"

namespace pinnace {
namespace {

size_t CountCharacters(absl::string_view text) {
  const auto starts_a_character = [](char byte) { return (byte & 0xc0) != 0x80; };
  return static_cast<size_t>(absl::c_count_if(text, starts_a_character));
}

}  // namespace

void Table::Add(std::vector<std::string> cells) {
  widths_.resize(std::max(widths_.size(), cells.size()));
  for (size_t i = 0; i < cells.size(); ++i) {
    std::ranges::replace_if(cells[i], [](char c) { return c == '\n' || c == '\t'; }, ' ');
    cells[i] = Printable(cells[i]);
    widths_[i] = std::max(widths_[i], CountCharacters(cells[i]));
  }
  rows_.push_back(std::move(cells));
}

std::string Table::Take(absl::string_view indent) {
  constexpr size_t kGap = 3;
  std::string text;
  for (const std::vector<std::string>& row : rows_) {
    absl::StrAppend(&text, indent);
    for (size_t i = 0; i < row.size(); ++i) {
      text += row[i];
      text.append(widths_[i] - CountCharacters(row[i]) + kGap, ' ');
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  rows_.clear();
  return text;
}

}  // namespace pinnace
