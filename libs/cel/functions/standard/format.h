#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "libs/cel/type.h"

// The clauses of string.format(), which the checker and the evaluator both read.
//
//   ParseFormat("%.2f%% done")  // The clause f with precision 2, "%", " done"
namespace pinnace::cel {

// Either literal text or a clause.
struct FormatPiece {
  bool is_clause() const { return verb != '\0'; }

  absl::string_view text;
  char verb = '\0';  // One of s, d, f, e, b, o, x and X.
  int precision = 6;
};

absl::StatusOr<std::vector<FormatPiece>> ParseFormat(absl::string_view format);

// Whether a clause can format a value of this kind.
bool VerbAccepts(char verb, Kind kind);

std::string DescribeWrongArgument(char verb, absl::string_view type_name);

}  // namespace pinnace::cel
