#include "libs/cel/functions/cost.h"

#include <cmath>

#include "libs/cel/collections.h"
#include "libs/cel/functions/function.h"
#include "libs/cel/utf8.h"

namespace pinnace::cel {
namespace {

uint64_t ScanCost(Value value, Context& context) {
  const Context::Nesting nesting(context);
  if (nesting.too_deep() || !context.Work(1)) return 1;
  uint64_t cost = 0;
  switch (value.kind()) {
    case Kind::kString:
    case Kind::kBytes:  // Unlike every other traversal, this one is rounded down.
      return static_cast<uint64_t>(static_cast<double>(value.text().size()) * kCostPerCharacter);
    case Kind::kList:
      for (size_t i = 0; i < value.list().size() && !context.stopped(); ++i) {
        cost += ScanCost(value.list().At(i, context), context);
      }
      return cost;
    case Kind::kMap:
      for (size_t i = 0; i < value.map().size() && !context.stopped(); ++i) {
        const Value key = value.map().KeyAt(i, context);
        cost += ScanCost(key, context);
        cost += ScanCost(Lookup(value.map(), key, context).value_or(Value()), context);
      }
      return cost;
    default:
      return 1;
  }
}

CallEstimate EstimateScan(Operands operands) {
  const Operand& target = operands[0];
  const Type* item = target.type->parameters[0];
  if (item == nullptr) return {Traversal(target.size.max)};
  const bool is_text = item->kind == Kind::kString || item->kind == Kind::kBytes;
  return {Product(target.size.max, Sum(1, is_text ? Traversal(target.item_size.max) : 0))};
}

uint64_t TraversalOfFirst(const Call& call) { return Traversal(ActualSize(call[0])); }

}  // namespace

uint64_t Sum(uint64_t a, uint64_t b) {
  uint64_t sum = 0;
  return __builtin_add_overflow(a, b, &sum) ? kEndless : sum;
}

uint64_t Product(uint64_t a, uint64_t b) {
  uint64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? kEndless : product;
}

uint64_t Scale(uint64_t amount, double factor) {
  const double scaled = std::ceil(static_cast<double>(amount) * factor);
  return scaled >= 0x1p64 ? kEndless : static_cast<uint64_t>(scaled);
}

uint64_t ActualSize(Value value) {
  while (value.is(Kind::kOptional) && value.optional() != nullptr) value = *value.optional();
  switch (value.kind()) {
    case Kind::kString:
      return CountCodePoints(value.text());
    case Kind::kBytes:
      return value.text().size();
    case Kind::kList:
      return value.list().size();
    case Kind::kMap:
      return value.map().size();
    default:
      return 1;
  }
}

const CostRule kUnitCost = {
    [](Operands) { return CallEstimate{1}; },
    [](const Call&) { return uint64_t{1}; },
};

const CostRule kParseStringCost = {
    [](Operands operands) { return CallEstimate{Traversal(operands[0].size.max)}; },
    TraversalOfFirst,
};

const CostRule kCopyStringCost = {
    [](Operands operands) {
      return CallEstimate{Traversal(operands[0].size.max), operands[0].size};
    },
    TraversalOfFirst,
};

const CostRule kScanListCost = {
    EstimateScan,
    [](const Call& call) { return ScanCost(call[0], call.context); },
};

LoopCost CostOfLoop(Macro macro) {
  switch (macro) {
    case Macro::kAll:
      return {.each_turn = 3};
    case Macro::kExists:
      return {.each_turn = 4};
    case Macro::kExistsOne:
      return {.each_result = 2, .end = 2};
    case Macro::kFilter:
      return {.start = kNewListCost, .each_result = kNewListCost + 3};
    case Macro::kMap:
      return {.start = kNewListCost, .each_result = kNewListCost + 2};
    case Macro::kTransformMap:
      return {.start = kNewMapCost, .each_result = 3};
    case Macro::kTransformMapEntry:
      return {.start = kNewMapCost, .each_result = 2};
    case Macro::kOptMap:
    case Macro::kOptFlatMap:
      break;
  }
  return {};
}

}  // namespace pinnace::cel
