#pragma once

#include <string>
#include <vector>

#include <absl/strings/string_view.h>

namespace pinnace::inspect {

// Some items of a List.
struct ListPiece {
  // Returns the items as a List of their own.
  std::string AsList() const;

  absl::string_view items;
  bool json = false;
  // The line number to give the first line of AsList(), so that each item keeps its own lines'
  // numbers.
  int first_line = 1;
};

struct CutList {
  std::vector<ListPiece> pieces;
  std::string rest;  // The whole text, with empty lines in place of the pieces.
};

// Cuts most of the items out of a long List that is laid out as kubectl prints it. The pieces can
// then be read on all cores, and without a tree of the whole text, which takes twenty times the
// text's memory. The cut goes by indentation alone. Any other text yields no pieces.
CutList CutIntoPieces(absl::string_view text);

}  // namespace pinnace::inspect
