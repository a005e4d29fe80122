#pragma once

#include <cstdint>

#include <absl/types/span.h>

#include "libs/cel/program.h"
#include "libs/cel/syntax/expr.h"

namespace pinnace::cel {

// Returns the most that a checked expression can cost, as Kubernetes estimates it. Each loop is
// taken to run over the largest range that the variables' types allow, and a value of unknown size
// to be endless. The sum saturates.
uint64_t EstimateCost(const Expr& root, absl::Span<const Variable> variables);

}  // namespace pinnace::cel
