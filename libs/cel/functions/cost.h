#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>

#include <absl/types/span.h>

#include "libs/cel/syntax/expr.h"
#include "libs/cel/type.h"
#include "libs/cel/value.h"

// The units in which Kubernetes charges for CEL. A variable, a selection and most calls cost 1, and
// going through a string costs a tenth for each character. A function has one CostRule, which gives
// both its estimate before evaluation and its actual cost.
namespace pinnace::cel {

struct Call;

inline constexpr uint64_t kEndless = std::numeric_limits<uint64_t>::max();
inline constexpr uint64_t kNewListCost = 10;
inline constexpr uint64_t kNewMapCost = 30;
inline constexpr double kCostPerCharacter = 0.1;
inline constexpr double kCostPerPatternCharacter = 0.25;

// Sum(), Product() and Scale() saturate at kEndless. Scale() rounds up.
uint64_t Sum(uint64_t a, uint64_t b);
uint64_t Product(uint64_t a, uint64_t b);
uint64_t Scale(uint64_t amount, double factor);
inline uint64_t Traversal(uint64_t characters) { return Scale(characters, kCostPerCharacter); }

// The bounds on the number of characters, bytes, items or entries of a value.
struct Size {
  uint64_t min = 0;
  uint64_t max = 0;
};

inline constexpr Size kUnknownSize = {0, kEndless};
inline Size Exactly(uint64_t size) { return {size, size}; }
inline Size Union(Size a, Size b) { return {std::min(a.min, b.min), std::max(a.max, b.max)}; }

// Returns the characters, bytes, items or entries of a value, or 1 if it has no such parts.
uint64_t ActualSize(Value value);

// What the estimate knows of an argument or a target.
struct Operand {
  const Type* type;
  Size size;
  Size item_size;
  Value constant;  // Null unless the operand is a literal.
};
using Operands = absl::Span<const Operand>;

struct CallEstimate {
  uint64_t cost = 0;         // This leaves out the cost of the operands.
  std::optional<Size> size;  // The size of the result, if the rule can tell.
};

struct CostRule {
  CallEstimate (*estimate)(Operands operands);
  uint64_t (*actual)(const Call& call);  // This is charged before the call is made.
  // Kubernetes knows most of CEL's own functions by their overloads. If the checker has left
  // several overloads open, it does not know which runs, and charges 1.
  bool needs_one_overload = false;
};

extern const CostRule kUnitCost;
extern const CostRule kParseStringCost;  // A traversal of the first operand.
extern const CostRule kCopyStringCost;   // The same, with a result as large as that operand.
extern const CostRule kScanListCost;     // A traversal of a list and its items, or of a string.

// What a macro's loop costs, apart from its range, filter and body. Kubernetes expands a macro into
// operations on a hidden variable, and these are their costs.
struct LoopCost {
  uint64_t start = 0;  // Only the estimate charges this.
  uint64_t each_turn = 0;
  uint64_t each_result = 0;  // For each item that is counted or added to the result.
  uint64_t end = 1;
};
LoopCost CostOfLoop(Macro macro);

}  // namespace pinnace::cel
