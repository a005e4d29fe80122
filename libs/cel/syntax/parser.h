#pragma once

#include <cstddef>

#include <absl/strings/string_view.h>

#include "libs/cel/context.h"
#include "libs/cel/syntax/expr.h"
#include "libs/cel/syntax/problem.h"

namespace pinnace::cel {

// Kubernetes' limits on an expression. The second applies both to brackets within brackets and to a
// chain of operators or selections, and so bounds all recursion over the tree.
inline constexpr size_t kMaxCodePoints = 100'000;
inline constexpr int kMaxExpressionDepth = 250;

// Returns the tree of an expression, which is of no use if a problem is reported. Its names point
// into `source`, and its strings into `memory`.
Expr Parse(absl::string_view source, Context& memory, Problem& problem);

}  // namespace pinnace::cel
