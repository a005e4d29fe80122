#pragma once

#include <cstddef>
#include <vector>

#include <absl/types/span.h>

#include "libs/cel/check/unifier.h"
#include "libs/cel/program.h"
#include "libs/cel/syntax/expr.h"
#include "libs/cel/syntax/problem.h"

namespace pinnace::cel {

struct Usage {
  std::vector<bool> variables;  // Whether the expression mentions each variable.
  size_t slots = 0;             // The most variables, macros' included, that are in scope at once.
};

// Gives each node its type, each variable its slot and each call its overloads. The name of a type
// becomes a constant, and `sets.contains(a, b)` becomes a call with no target. The types live in
// `types`.
Usage CheckTypes(Expr& root, absl::Span<const Variable> variables, Unifier& types,
                 Problem& problem);

}  // namespace pinnace::cel
