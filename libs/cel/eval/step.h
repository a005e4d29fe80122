#pragma once

#include "libs/cel/context.h"
#include "libs/cel/value.h"

namespace pinnace::cel {

// The state of one evaluation.
struct Frame {
  Context& context;
  Value* slots;  // The value of each variable that is in scope.
};

// A node of a compiled expression. Steps are immutable, and live in their program's memory.
class Step {
 public:
  // Charges the frame's context, and returns a value or an error.
  virtual Value Evaluate(Frame& frame) const = 0;

  // The result, if it is always the same and costs nothing, or else null.
  virtual const Value* constant() const { return nullptr; }

 protected:
  ~Step() = default;
};

}  // namespace pinnace::cel
