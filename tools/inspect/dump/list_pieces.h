#pragma once

#include <string>
#include <vector>

#include <absl/strings/string_view.h>

namespace pinnace::inspect {

// Some items of a List.
struct ListPiece {
  std::string AsList() const;

  absl::string_view items;
  bool json = false;
  int first_line = 1;  // That AsList() would begin on, for its items to be on their own lines.
};

struct CutList {
  std::vector<ListPiece> pieces;
  std::string rest;  // The text, with empty lines in their place.
};

// Cuts most of the items out of a long List that is laid out as kubectl prints it, so that they can
// be read on all cores, and without a tree of the whole, which takes twenty times the text's
// memory. It goes by indentation alone. Any other text has no pieces.
CutList CutIntoPieces(absl::string_view text);

}  // namespace pinnace::inspect
