// Kubernetes' functions on lists: isSorted(), sum(), min(), max(), indexOf() and lastIndexOf().
#include <array>
#include <compare>

#include <absl/strings/str_cat.h>

#include "libs/cel/collections.h"
#include "libs/cel/compare.h"
#include "libs/cel/functions/libraries.h"

namespace pinnace::cel {
namespace {

bool HasOrder(Value value) {
  return value.kind() >= Kind::kBool && value.kind() <= Kind::kTimestamp;
}

Value IsSorted(const Call& call) {
  Value previous;
  for (const Value item : Items(call[0].list(), call.context)) {
    if (!HasOrder(item)) return AsError(item);
    if (std::is_gt(Compare(previous, item))) return Value::Bool(false);
    previous = item;
  }
  return Value::Bool(true);
}

template <bool kGreatest>
Value Extreme(const Call& call) {
  Value best = Value::Error(kGreatest ? "max called on empty list" : "min called on empty list");
  for (const Value item : Items(call[0].list(), call.context)) {
    if (!HasOrder(item)) return AsError(item);
    const std::partial_ordering order = kGreatest ? Compare(item, best) : Compare(best, item);
    if (best.is_error() || std::is_gt(order)) best = item;
  }
  return best;
}

// Adds up a list with the operator +, starting from `zero`.
Value SumFrom(Value zero, const Call& call) {
  std::array<Value, 2> terms = {zero, zero};
  Implementation add = nullptr;
  for (const Overload& overload : FindFunction("_+_")->overloads) {
    if (overload.Accepts(terms, call.context)) add = overload.implementation;
  }
  for (const Value item : Items(call[0].list(), call.context)) {
    if (item.kind() != zero.kind()) return AsError(item);
    terms[1] = item;
    terms[0] = add({terms, call.context});
    if (terms[0].is_error()) break;
  }
  return terms[0];
}

template <bool kLast>
Value IndexOfItem(const Call& call) {
  const List& list = call[0].list();
  for (size_t i = 0; i < list.size() && !call.context.stopped(); ++i) {
    const size_t index = kLast ? list.size() - 1 - i : i;
    if (Equal(list.At(index, call.context), call[1], call.context).is_true()) {
      return Value::Int(static_cast<int64_t>(index));
    }
  }
  return Value::Int(-1);
}

}  // namespace

void AddListFunctions(FunctionTable& table) {
  const auto add = [&table](absl::string_view signature, Implementation implementation) {
    table.Add(signature, implementation, kScanListCost);
  };
  for (const absl::string_view type :
       {"int", "uint", "double", "bool", "duration", "timestamp", "string", "bytes"}) {
    add(absl::StrCat("list(", type, ").isSorted() -> bool"), IsSorted);
    add(absl::StrCat("list(", type, ").min() -> ", type), Extreme</*kGreatest=*/false>);
    add(absl::StrCat("list(", type, ").max() -> ", type), Extreme</*kGreatest=*/true>);
  }
  add("list(int).sum() -> int", [](const Call& call) { return SumFrom(Value::Int(0), call); });
  add("list(uint).sum() -> uint", [](const Call& call) { return SumFrom(Value::Uint(0), call); });
  add("list(double).sum() -> double",
      [](const Call& call) { return SumFrom(Value::Double(0), call); });
  add("list(duration).sum() -> duration",
      [](const Call& call) { return SumFrom(Value::Duration(0), call); });
  add("list(A).indexOf(A) -> int", IndexOfItem</*kLast=*/false>);
  add("list(A).lastIndexOf(A) -> int", IndexOfItem</*kLast=*/true>);
}

}  // namespace pinnace::cel
