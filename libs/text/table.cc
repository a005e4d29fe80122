#include "libs/text/table.h"

#include <algorithm>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/base/text.h"

namespace pinnace {
namespace {

size_t Characters(absl::string_view text) {
  return static_cast<size_t>(
      std::ranges::count_if(text, [](char c) { return (c & 0xc0) != 0x80; }));
}

}  // namespace

void Table::Add(std::vector<std::string> cells) {
  widths_.resize(std::max(widths_.size(), cells.size()));
  for (size_t i = 0; i < cells.size(); ++i) {
    std::ranges::replace_if(cells[i], [](char c) { return c == '\n' || c == '\t'; }, ' ');
    cells[i] = Printable(cells[i]);
    widths_[i] = std::max(widths_[i], Characters(cells[i]));
  }
  rows_.push_back(std::move(cells));
}

std::string Table::Take(absl::string_view indent) {
  constexpr size_t kGap = 3;
  std::string text;
  for (const std::vector<std::string>& row : std::exchange(rows_, {})) {
    absl::StrAppend(&text, indent);
    for (size_t i = 0; i < row.size(); ++i) {
      text += row[i];
      text.append(widths_[i] - Characters(row[i]) + kGap, ' ');
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace pinnace
