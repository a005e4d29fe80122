#include "tools/pinnace/objects/output.h"

#include <algorithm>
#include <iostream>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "libs/base/text.h"

namespace pinnace {
namespace {

size_t Characters(absl::string_view text) {
  return static_cast<size_t>(
      std::ranges::count_if(text, [](char c) { return (c & 0xc0) != 0x80; }));
}

}  // namespace

void Print(absl::string_view text) { std::cout << Printable(text) << std::flush; }

void PrintWarnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings)
    std::cerr << "Warning: " << Printable(warning) << "\n";
}

std::string TypeName(const Kind& kind) {
  return absl::StrCat(kind.Singular(), kind.group.empty() ? "" : ".", kind.group);
}

std::string TypedName(const Kind& kind, absl::string_view name) {
  return absl::StrCat(TypeName(kind), "/", name);
}

absl::Status Report(const std::vector<ObjectPtr>& objects, const std::vector<WriteResult>& results,
                    absl::string_view done) {
  std::vector<std::string> errors;
  for (size_t i = 0; i < objects.size(); ++i) {
    PrintWarnings(results[i].warnings);
    if (results[i].status.ok()) {
      Print(absl::StrCat(TypedName(objects[i]->kind(), objects[i]->name()), " ", done, "\n"));
    } else {
      errors.emplace_back(results[i].status.message());
    }
  }
  return JoinErrors(errors);
}

absl::Status JoinErrors(const std::vector<std::string>& errors) {
  return errors.empty() ? absl::OkStatus()
                        : absl::InvalidArgumentError(absl::StrJoin(errors, "\n"));
}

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
