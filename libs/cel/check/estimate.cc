#include "libs/cel/check/estimate.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "libs/cel/check/size_path.h"
#include "libs/cel/functions/cost.h"
#include "libs/cel/functions/function.h"
#include "libs/cel/utf8.h"

namespace pinnace::cel {
namespace {

// The sizes of the keys and the values in a collection that the expression itself builds.
struct EntrySizes {
  Kind container;
  Size key;
  Size value;
};

std::optional<EntrySizes> Union(const std::optional<EntrySizes>& a,
                                const std::optional<EntrySizes>& b) {
  if (!a || !b) return std::nullopt;
  return EntrySizes{a->container, Union(a->key, b->key), Union(a->value, b->value)};
}

// What the estimate knows of a subexpression.
struct Facts {
  const Type* type = &kDynType;
  uint64_t cost = 0;
  SizePath path;
  std::optional<Size> size;           // If this is set, it outranks the path.
  std::optional<Size> size_of_entry;  // For a macro's variable. The path and the type outrank it.
  std::optional<EntrySizes> entries;
};

bool IsScalar(const Type& type) {
  switch (type.kind) {
    case Kind::kBool:
    case Kind::kInt:
    case Kind::kUint:
    case Kind::kDouble:
    case Kind::kDuration:
    case Kind::kTimestamp:
      return true;
    case Kind::kOptional:
      return IsScalar(*type.parameters[0]);
    default:
      return false;
  }
}

class Estimator {
 public:
  explicit Estimator(absl::Span<const Variable> variables)
      : first_variable_(variables.empty() ? kDynType : *variables.front().type) {
    for (const Variable& variable : variables) {
      scope_.push_back({.path = SizePath::Of(*variable.type)});
    }
  }

  Facts Visit(const Expr& expr) {
    Facts facts = {.type = expr.type};
    switch (expr.form) {
      case Form::kConstant:
        VisitConstant(expr.constant, facts);
        break;
      case Form::kVariable:
        facts = scope_[expr.slot];
        facts.type = expr.type;
        facts.cost = 1;
        break;
      case Form::kSelect:
        VisitSelection(expr, facts);
        break;
      case Form::kHas:
      case Form::kAnd:
      case Form::kOr:
        for (const Expr& child : expr.children) facts.cost = Sum(facts.cost, Visit(child).cost);
        break;
      case Form::kConditional:
        VisitConditional(expr, facts);
        break;
      case Form::kIndex:
      case Form::kCall:
        VisitCall(expr, facts);
        break;
      case Form::kList:
      case Form::kMap:
        VisitCollection(expr, facts);
        break;
      case Form::kMacro:
        if (expr.macro == Macro::kOptMap || expr.macro == Macro::kOptFlatMap) {
          VisitOptionalMacro(expr, facts);
        } else {
          VisitLoop(expr, facts);
        }
        break;
    }
    return facts;
  }

 private:
  using Form = Expr::Form;

  std::optional<Size> FindSize(const Facts& facts) const {
    if (facts.size) return facts.size;
    if (const std::optional<Size> declared = facts.path.FindSize(first_variable_)) return declared;
    if (IsScalar(*facts.type)) return Exactly(1);
    return facts.size_of_entry;
  }
  Size SizeOf(const Facts& facts) const { return FindSize(facts).value_or(kUnknownSize); }

  // Visits an operand, and finds its size before a later one can rewrite its path.
  Facts VisitOperand(const Expr& operand) {
    Facts facts = Visit(operand);
    facts.size = FindSize(facts);
    return facts;
  }

  static void VisitConstant(Value constant, Facts& facts) {
    if (constant.is(Kind::kType)) {
      facts.cost = 1;  // The name of a type is estimated as a variable is.
      facts.path = SizePath().Then({});
    } else if (constant.is(Kind::kString)) {
      facts.size = Exactly(CountCodePoints(constant.text()));
    } else {
      facts.size = Exactly(constant.is(Kind::kBytes) ? constant.text().size() : 1);
    }
  }

  void VisitSelection(const Expr& selection, Facts& facts) {
    const Facts operand = Visit(selection.children.front());
    const bool is_charged = selection.is_optional || operand.type->kind == Kind::kMap ||
                            operand.type->kind == Kind::kObject;
    facts.cost = Sum(operand.cost, is_charged ? 1 : 0);
    if (!selection.is_optional) facts.path = operand.path.Then(selection.name);
  }

  void VisitConditional(const Expr& conditional, Facts& facts) {
    const Facts condition = Visit(conditional.children[0]);
    const Facts if_true = VisitOperand(conditional.children[1]);
    const Facts if_false = VisitOperand(conditional.children[2]);
    facts.cost = Sum(condition.cost, std::max(if_true.cost, if_false.cost));
    facts.size = Union(SizeOf(if_true), SizeOf(if_false));
    facts.entries = Union(if_true.entries, if_false.entries);
  }

  void VisitCall(const Expr& call, Facts& facts) {
    // The target is visited after the arguments.
    std::vector<Facts> children(call.children.size());
    for (size_t i = call.has_target ? 1 : 0; i < children.size(); ++i) {
      children[i] = VisitOperand(call.children[i]);
    }
    if (call.has_target) children[0] = VisitOperand(call.children[0]);

    std::vector<Operand> operands;
    for (size_t i = 0; i < children.size(); ++i) {
      const Facts& child = children[i];
      facts.cost = Sum(facts.cost, child.cost);
      operands.push_back({
          .type = child.type,
          .size = SizeOf(child),
          .item_size = child.path.FindItemSize(first_variable_).value_or(kUnknownSize),
          .constant = call.children[i].constant,
      });
    }

    uint64_t costliest = 0;
    std::optional<Size> size;
    for (const Overload* overload : call.overloads) {
      const CallEstimate estimate = overload->cost->estimate(operands);
      costliest = std::max(costliest, estimate.cost);
      if (estimate.size) size = Union(size.value_or(*estimate.size), *estimate.size);
      if (call.name == "_[_]") FollowIndex(*overload->parameters[0], children[0], facts, size);
      if (!size) size = FindSize(facts);
    }
    facts.cost = Sum(facts.cost, costliest);
    facts.size = size;
    if (call.name == "_+_") facts.entries = Union(children[0].entries, children[1].entries);
    if (call.name == "dyn") {
      facts.size = children[0].size;
      facts.entries = children[0].entries;
    }
  }

  // Sets the path and the size of `operand[index]`, taking the operand to be of type `container`.
  void FollowIndex(const Type& container, const Facts& operand, Facts& facts,
                   std::optional<Size>& size) const {
    if (container.kind == Kind::kOptional) return;
    facts.path = operand.path.Then(container.kind == Kind::kList ? "@items" : "@values");
    size = operand.entries ? operand.entries->value : FindSize(facts);
  }

  void VisitCollection(const Expr& collection, Facts& facts) {
    const bool is_map = collection.is(Form::kMap);
    std::optional<Size> keys;
    std::optional<Size> values;
    facts.cost = is_map ? kNewMapCost : kNewListCost;
    for (size_t i = 0; i < collection.children.size(); ++i) {
      const Facts entry = Visit(collection.children[i]);
      facts.cost = Sum(facts.cost, entry.cost);
      std::optional<Size>& sizes = is_map && i % 2 == 0 ? keys : values;
      sizes = Union(sizes.value_or(SizeOf(entry)), SizeOf(entry));
    }
    facts.size = Exactly(collection.children.size() / (is_map ? 2 : 1));
    facts.entries = {facts.type->kind, keys.value_or(Exactly(is_map ? 0 : 1)),
                     values.value_or(Exactly(0))};
  }

  // optMap() and optFlatMap() are charged for their optional twice, and for an empty list.
  void VisitOptionalMacro(const Expr& macro, Facts& facts) {
    const Facts optional = Visit(macro.children.front());
    scope_.emplace_back();
    const Facts body = VisitOperand(macro.children.back());
    scope_.pop_back();
    const bool is_flat = macro.macro == Macro::kOptFlatMap;
    const uint64_t own_cost = kNewListCost + (is_flat ? 2 : 3);
    facts.cost = Sum(Sum(Product(optional.cost, 2), body.cost), own_cost);
    facts.size = is_flat ? Union(SizeOf(body), SizeOf(facts)) : SizeOf(facts);
  }

  void DeclareVariables(const Expr& loop, const Facts& range) {
    const bool is_list =
        (range.entries ? range.entries->container : range.type->kind) == Kind::kList;
    const bool has_both = loop.variables.size() == 2;
    if (has_both || !is_list) {
      scope_.push_back({.path = range.path.Then(is_list ? "@indices" : "@keys")});
      if (range.entries) scope_.back().size_of_entry = range.entries->key;
    }
    if (has_both || is_list) {
      scope_.push_back({.path = range.path.Then(is_list ? "@items" : "@values")});
      if (range.entries) scope_.back().size_of_entry = range.entries->value;
    }
  }

  void VisitLoop(const Expr& loop, Facts& facts) {
    const Facts range = Visit(loop.children.front());
    DeclareVariables(loop, range);
    const LoopCost charges = CostOfLoop(loop.macro);
    uint64_t turn = charges.each_turn + charges.each_result;
    if (loop.filter() != nullptr) turn = Sum(turn, Visit(*loop.filter()).cost);
    const Facts body = VisitOperand(loop.children.back());
    turn = Sum(turn, body.cost);

    const Size turns = SizeOf(range);
    facts.cost = Sum(Sum(range.cost, charges.start + charges.end), Product(turns.max, turn));
    facts.size = facts.type->kind == Kind::kBool ? Exactly(1) : turns;
    if (facts.type->kind == Kind::kList) {
      Facts item = loop.macro == Macro::kFilter ? scope_.back() : body;
      item.type = facts.type->parameters[0];
      facts.entries = {Kind::kList, Exactly(1), Size{0, SizeOf(item).max}};
    }
    scope_.resize(loop.slot);
  }

  const Type& first_variable_;
  std::vector<Facts> scope_;  // What is known of each variable, by slot.
};

}  // namespace

uint64_t EstimateCost(const Expr& root, absl::Span<const Variable> variables) {
  return Estimator(variables).Visit(root).cost;
}

}  // namespace pinnace::cel
