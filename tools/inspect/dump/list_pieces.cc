#include "tools/inspect/dump/list_pieces.h"

#include <algorithm>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

namespace pinnace::inspect {
namespace {

constexpr size_t kPieceBytes = size_t{128} << 10;
// The lines that ListPiece::AsList() puts before the items.
constexpr int kListHeaderLines = 2;

// How kubectl prints a List, in YAML or in JSON.
struct Layout {
  absl::string_view opening;  // The text before the first item.
  absl::string_view item;     // How each item's first line begins.
  size_t indent;              // The least indentation of any other line of an item.
  bool json;
};
constexpr Layout kLayouts[] = {
    {"apiVersion: v1\nitems:\n", "- ", 1, /*json=*/false},
    {"{\n    \"apiVersion\": \"v1\",\n    \"items\": [\n", "        {", 8, /*json=*/true},
};

CutList Cut(absl::string_view text, const Layout& layout) {
  CutList cut;
  const int opening_lines = static_cast<int>(std::ranges::count(layout.opening, '\n'));
  size_t piece_start = layout.opening.size();
  int piece_first_line = opening_lines + 1;
  size_t line_start = piece_start;
  for (int line_number = piece_first_line;; ++line_number) {
    const size_t line_end = text.find('\n', line_start);
    if (line_end == absl::string_view::npos) break;
    const absl::string_view line = text.substr(line_start, line_end - line_start);
    const bool begins_item = absl::StartsWith(line, layout.item);
    if (!begins_item) {
      const bool is_after_items =
          line.substr(0, layout.indent).find_first_not_of(' ') != absl::string_view::npos;
      if (is_after_items) break;
    } else if (line_start - piece_start >= kPieceBytes) {
      cut.pieces.push_back({.items = text.substr(piece_start, line_start - piece_start),
                            .json = layout.json,
                            .first_line = piece_first_line - kListHeaderLines});
      piece_start = line_start;
      piece_first_line = line_number;
    }
    line_start = line_end + 1;
  }
  const std::string empty_lines(piece_first_line - opening_lines - 1, '\n');
  cut.rest = absl::StrCat(layout.opening, empty_lines, text.substr(piece_start));
  return cut;
}

}  // namespace

std::string ListPiece::AsList() const {
  if (!json) return absl::StrCat("kind: List\nitems:\n", items);
  return absl::StrCat("{\"kind\": \"List\",\n\"items\": [\n", items.substr(0, items.rfind(',')),
                      "]}");
}

CutList CutIntoPieces(absl::string_view text) {
  for (const Layout& layout : kLayouts) {
    if (absl::StartsWith(text, layout.opening)) return Cut(text, layout);
  }
  return {};
}

}  // namespace pinnace::inspect
