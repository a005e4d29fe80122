#pragma once

#include <cstddef>
#include <cstdint>

#include <absl/types/span.h>

#include "libs/cel/context.h"
#include "libs/cel/eval/step.h"
#include "libs/cel/functions/function.h"
#include "libs/cel/syntax/expr.h"

// The kinds of step. Each function makes one in `memory`, where any span that it takes must be too.
namespace pinnace::cel {

using Steps = absl::Span<const Step* const>;

// access.cc: constants, variables and their parts.

const Step* ConstantStep(Value value, Context& memory);
const Step* VariableStep(size_t slot, uint64_t cost, Context& memory);

// `a.b`, `a[b]`, `a.?b`, `a[?b]` or `has(a.b)`.
struct Access {
  enum class Mode : uint8_t { kRequired, kOptional, kTest };

  const Step* operand;
  const Step* key;
  Mode mode;
  uint64_t extra_cost;  // What is charged besides 1 for the key.
};
const Step* AccessStep(const Access& access, Context& memory);

// operations.cc: calls, operators that may skip an operand, and lists and maps.

struct Invocation {
  const Overload* overload;  // The first that the checker found.
  bool is_only_overload;
  Steps arguments;
  const Regex* regex;
};
const Step* CallStep(const Invocation& invocation, Context& memory);
// `item in constants`, where the constants are the keys of a map. It costs nothing.
const Step* MembershipStep(const Step* item, const Map& constants, Context& memory);

// `||` if `decisive` is true, and `&&` if it is false.
const Step* LogicalStep(Steps terms, bool decisive, Context& memory);
const Step* ConditionalStep(Steps condition_and_branches, Context& memory);
// orValue() if `unwraps` is true, and or() if it is false.
const Step* FallbackStep(Steps optional_and_fallback, bool unwraps, Context& memory);

struct Entry {
  const Step* key;  // Null in a list.
  const Step* value;
  bool is_optional;
};
const Step* ListStep(absl::Span<const Entry> entries, Context& memory);
const Step* MapStep(absl::Span<const Entry> entries, Context& memory);

// loops.cc: macros.

struct Loop {
  Macro macro;
  size_t slot;  // The slot of the first variable. The second has the next.
  bool has_two_variables;
  const Step* range;
  const Step* filter;  // May be null.
  const Step* body;
};
const Step* MacroStep(const Loop& loop, Context& memory);

}  // namespace pinnace::cel
