#include "tools/inspect/dump/list_pieces.h"

#include <algorithm>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

namespace pinnace::inspect {
namespace {

constexpr size_t kPieceBytes = size_t{128} << 10;
constexpr size_t kNowhere = absl::string_view::npos;

struct Layout {
  absl::string_view opening;  // Of the text, up to its first item.
  absl::string_view item;     // How each item's first line begins.
  size_t indent;              // The least of any other line of an item.
  bool json;
};
constexpr Layout kLayouts[] = {
    {"apiVersion: v1\nitems:\n", "- ", 1, false},
    {"{\n    \"apiVersion\": \"v1\",\n    \"items\": [\n", "        {", 8, true},
};

CutList Cut(absl::string_view text, const Layout& layout) {
  CutList cut;
  const int opening_lines = static_cast<int>(std::ranges::count(layout.opening, '\n'));
  size_t start = layout.opening.size();
  int start_line = opening_lines + 1;
  int number = start_line;
  for (size_t at = start, end = 0; (end = text.find('\n', at)) != kNowhere;
       at = end + 1, ++number) {
    const absl::string_view line = text.substr(at, end - at);
    if (!absl::StartsWith(line, layout.item)) {
      if (line.substr(0, layout.indent).find_first_not_of(' ') != kNowhere) break;
    } else if (at - start >= kPieceBytes) {
      cut.pieces.push_back({text.substr(start, at - start), layout.json, start_line - 2});
      start = at;
      start_line = number;
    }
  }
  cut.rest = absl::StrCat(layout.opening, std::string(start_line - opening_lines - 1, '\n'),
                          text.substr(start));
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
