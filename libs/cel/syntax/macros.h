#pragma once

#include "libs/cel/syntax/expr.h"
#include "libs/cel/syntax/problem.h"

namespace pinnace::cel {

// Turns a call into a kHas or a kMacro if it has the name and the number of arguments of a macro,
// as `has(a.b)` and `list.all(x, x > 0)` do. Any other call is left alone.
void RecognizeMacro(Expr& call, Problem& problem);

}  // namespace pinnace::cel
