// Lists taken as sets.
#include "libs/cel/collections.h"
#include "libs/cel/functions/libraries.h"

namespace pinnace::cel {
namespace {

Value ContainsAll(const List& list, const List& wanted, Context& context) {
  for (size_t i = 0; i < wanted.size(); ++i) {
    const Value found = Contains(list, wanted.At(i, context), context);
    if (!found.is_true()) return found;
  }
  return Value::Bool(true);
}

Value IsSuperset(const Call& call) {
  return ContainsAll(call[0].list(), call[1].list(), call.context);
}

Value AreEquivalent(const Call& call) {
  const Value is_superset = IsSuperset(call);
  if (!is_superset.is_true()) return is_superset;
  return ContainsAll(call[1].list(), call[0].list(), call.context);
}

Value Intersect(const Call& call) {
  const List& first = call[0].list();
  for (size_t i = 0; i < first.size() && call.context.Work(1); ++i) {
    const Value found = Contains(call[1].list(), first.At(i, call.context), call.context);
    if (found.is_true()) return found;
  }
  return Value::Bool(false);
}

// The cost of comparing each item of one list with each of the other, kPasses times.
template <uint64_t kPasses>
constexpr CostRule kPairsCost = {
    [](Operands operands) {
      return CallEstimate{
          Sum(1, Product(kPasses, Product(operands[0].size.max, operands[1].size.max)))};
    },
    [](const Call& call) { return 1 + kPasses * ActualSize(call[0]) * ActualSize(call[1]); },
};

}  // namespace

void AddSetFunctions(FunctionTable& table) {
  table.Add("sets::contains(list(A), list(A)) -> bool", IsSuperset, kPairsCost<1>);
  table.Add("sets::equivalent(list(A), list(A)) -> bool", AreEquivalent, kPairsCost<2>);
  table.Add("sets::intersects(list(A), list(A)) -> bool", Intersect, kPairsCost<1>);
}

}  // namespace pinnace::cel
