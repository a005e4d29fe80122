// Comparisons, membership and size, and the signatures of the operators that have steps of their
// own.
#include <algorithm>
#include <compare>
#include <optional>

#include <absl/strings/str_cat.h>

#include "libs/cel/collections.h"
#include "libs/cel/compare.h"
#include "libs/cel/functions/libraries.h"

namespace pinnace::cel {
namespace {

CallEstimate EstimateComparison(Operands operands) {
  return {Traversal(std::min(operands[0].size.max, operands[1].size.max))};
}

CallEstimate EstimateEquality(Operands operands) {
  const Type& type = *operands[0].type;
  if (type.kind != Kind::kOpaque || !SameType(type, *operands[1].type)) {
    return EstimateComparison(operands);
  }
  constexpr uint64_t kFormatSize = 64;
  if (&type == &kFormatType) return {Traversal(kFormatSize)};
  const uint64_t size = operands[1].size.max;
  return {&type == &kUrlType && size != kEndless ? Traversal(size) : 1};
}

uint64_t ComparisonCost(const Call& call) {
  return Traversal(std::min(ActualSize(call[0]), ActualSize(call[1])));
}

constexpr CostRule kEqualCost = {EstimateEquality, ComparisonCost};
constexpr CostRule kNotEqualCost = {EstimateComparison, ComparisonCost};
constexpr CostRule kOrderTextCost = {EstimateComparison, ComparisonCost,
                                     /*needs_one_overload=*/true};
constexpr CostRule kInListCost = {
    [](Operands operands) { return CallEstimate{operands[1].size.max}; },
    [](const Call& call) { return ActualSize(call[1]); },
    /*needs_one_overload=*/true,
};

template <bool (*Holds)(std::partial_ordering)>
Value Ordered(const Call& call) {
  const std::partial_ordering order = Compare(call[0], call[1]);
  if (order == std::partial_ordering::unordered) {
    return Value::Error("NaN values cannot be ordered");
  }
  return Value::Bool(Holds(order));
}

bool IsLess(std::partial_ordering order) { return std::is_lt(order); }
bool IsAtMost(std::partial_ordering order) { return std::is_lteq(order); }
bool IsGreater(std::partial_ordering order) { return std::is_gt(order); }
bool IsAtLeast(std::partial_ordering order) { return std::is_gteq(order); }

void AddOrdering(absl::string_view name, Implementation compare, FunctionTable& table) {
  const auto add = [&](absl::string_view left, absl::string_view right, const CostRule& cost) {
    table.Add(absl::StrCat(name, "(", left, ", ", right, ") -> bool"), compare, cost);
  };
  add("bool", "bool", kUnitCost);
  for (const absl::string_view left : {"int", "uint", "double"}) {
    for (const absl::string_view right : {"int", "uint", "double"}) add(left, right, kUnitCost);
  }
  add("string", "string", kOrderTextCost);
  add("bytes", "bytes", kOrderTextCost);
  add("timestamp", "timestamp", kUnitCost);
  add("duration", "duration", kUnitCost);
}

Value IsKeyOfMap(const Call& call) {
  const std::optional<Value> found = Lookup(call[1].map(), call[0], call.context);
  return found && found->is_error() ? *found : Value::Bool(found.has_value());
}

Value SizeOfValue(const Call& call) {
  return Value::Int(static_cast<int64_t>(ActualSize(call[0])));
}

}  // namespace

void AddOperators(FunctionTable& table) {
  table.Add("!_(bool) -> bool", [](const Call& call) { return Value::Bool(!call[0].boolean()); });
  table.Add(
      "_==_(A, A) -> bool", [](const Call& call) { return Equal(call[0], call[1], call.context); },
      kEqualCost);
  table.Add(
      "_!=_(A, A) -> bool",
      [](const Call& call) {
        return Value::Bool(!Equal(call[0], call[1], call.context).is_true());
      },
      kNotEqualCost);
  AddOrdering("_<_", Ordered<IsLess>, table);
  AddOrdering("_<=_", Ordered<IsAtMost>, table);
  AddOrdering("_>_", Ordered<IsGreater>, table);
  AddOrdering("_>=_", Ordered<IsAtLeast>, table);

  table.Add(
      "@in(A, list(A)) -> bool",
      [](const Call& call) { return Contains(call[1].list(), call[0], call.context); },
      kInListCost);
  table.Add("@in(A, map(A, B)) -> bool", IsKeyOfMap);
  for (const absl::string_view type : {"string", "bytes", "list(A)", "map(A, B)"}) {
    table.Add(absl::StrCat("size(", type, ") -> int"), SizeOfValue);
    table.Add(absl::StrCat(type, ".size() -> int"), SizeOfValue);
  }

  table.Add("_?_:_(bool, A, A) -> A", nullptr);
  table.Add("_[_](list(A), int) -> A", nullptr);
  table.Add("_[_](map(A, B), A) -> B", nullptr);
  table.Add("_[_](optional(list(A)), int) -> optional(A)", nullptr);
  table.Add("_[_](optional(map(A, B)), A) -> optional(B)", nullptr);
  table.Add("_[?_](list(A), int) -> optional(A)", nullptr);
  table.Add("_[?_](optional(list(A)), int) -> optional(A)", nullptr);
  table.Add("_[?_](map(A, B), A) -> optional(B)", nullptr);
  table.Add("_[?_](optional(map(A, B)), A) -> optional(B)", nullptr);
}

}  // namespace pinnace::cel
