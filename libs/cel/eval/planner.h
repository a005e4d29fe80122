#pragma once

#include "libs/cel/context.h"
#include "libs/cel/eval/step.h"
#include "libs/cel/syntax/expr.h"
#include "libs/cel/syntax/problem.h"

namespace pinnace::cel {

// Turns a checked expression into steps that live in `memory`. Lists, maps and conversions of
// constants are evaluated now, and constant patterns are compiled; a failure in one is reported.
const Step* Plan(const Expr& root, Context& memory, Problem& problem);

}  // namespace pinnace::cel
