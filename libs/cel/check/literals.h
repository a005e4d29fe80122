#pragma once

#include "libs/cel/syntax/expr.h"
#include "libs/cel/syntax/problem.h"

namespace pinnace::cel {

// Reports a list or a map that mixes types, as `[1, 'a']` does, and a call of format() whose
// arguments do not suit its clauses. The tree must have its types.
//
// A bad constant in a conversion or a pattern is found later, when the planner evaluates it.
void CheckLiterals(const Expr& root, Problem& problem);

}  // namespace pinnace::cel
