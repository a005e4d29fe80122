#include "libs/cel/eval/planner.h"

#include <vector>

#include <absl/algorithm/container.h>

#include "libs/base/text.h"
#include "libs/cel/collections.h"
#include "libs/cel/eval/steps.h"
#include "libs/cel/functions/standard/regex.h"

namespace pinnace::cel {
namespace {

// Kubernetes runs a variable with the selections and indexes after it as one "attribute". It
// charges 1 for each selection or index, and 1 more for the attribute, unless that is a branch of a
// conditional, an index, or the argument of has().
enum class Attribute { kCharged, kFree };

bool IsAttribute(const Expr& expr) {
  return expr.is(Expr::Form::kVariable) || expr.is(Expr::Form::kSelect) ||
         expr.is(Expr::Form::kIndex) || expr.is(Expr::Form::kConditional);
}

bool IsConversion(absl::string_view function) {
  return IsOneOf(function, {"bool", "bytes", "double", "duration", "dyn", "int", "string",
                            "timestamp", "type", "uint"});
}

bool IsConstantStep(const Step* step) { return step == nullptr || step->constant() != nullptr; }

class Planner {
 public:
  Planner(Context& memory, Problem& problem) : memory_(memory), problem_(problem) {}

  const Step* Plan(const Expr& expr, Attribute attribute = Attribute::kCharged) {
    if (memory_.stopped()) problem_.Report(expr.offset, "the expression's constants are too large");
    if (problem_.found()) return ConstantStep(Value(), memory_);
    switch (expr.form) {
      case Form::kConstant:
        break;
      case Form::kVariable:
        return VariableStep(expr.slot, attribute == Attribute::kCharged ? 1 : 0, memory_);
      case Form::kSelect:
      case Form::kIndex:
        return PlanAccess(expr, attribute);
      case Form::kHas:
        return PlanAccess(expr, Attribute::kFree);
      case Form::kCall:
        return PlanCall(expr);
      case Form::kAnd:
      case Form::kOr:
        return LogicalStep(PlanChildren(expr), /*decisive=*/expr.is(Form::kOr), memory_);
      case Form::kConditional:
        return ConditionalStep(PlanChildren(expr), memory_);
      case Form::kList:
      case Form::kMap:
        return PlanCollection(expr);
      case Form::kMacro:
        return PlanMacro(expr);
    }
    return ConstantStep(expr.constant, memory_);
  }

 private:
  using Form = Expr::Form;

  Steps PlanChildren(const Expr& expr) {
    std::vector<const Step*> steps;
    for (const Expr& child : expr.children) {
      const bool is_branch = expr.is(Form::kConditional) && !steps.empty();
      steps.push_back(Plan(child, is_branch ? Attribute::kFree : Attribute::kCharged));
    }
    return memory_.Copy(Steps(steps));
  }

  // Evaluates a step that reads no variable, and returns a constant in its place.
  const Step* Fold(const Step* step, const Expr& expr) {
    if (problem_.found()) return step;
    Frame frame = {memory_, nullptr};
    const Value value = step->Evaluate(frame);
    if (value.is_error()) problem_.Report(expr.offset, value.text());
    return ConstantStep(value, memory_);
  }

  const Step* PlanAccess(const Expr& expr, Attribute attribute) {
    const Expr& operand = expr.children.front();
    const bool begins_attribute = !IsAttribute(operand);
    Access access = {
        .operand = Plan(operand, begins_attribute ? Attribute::kCharged : attribute),
        .key = expr.is(Form::kIndex) ? Plan(expr.children.back(), Attribute::kFree)
                                     : ConstantStep(memory_.NewString(expr.name), memory_),
        .mode = expr.is_optional ? Access::Mode::kOptional : Access::Mode::kRequired,
        .extra_cost = begins_attribute && attribute == Attribute::kCharged ? 1U : 0U,
    };
    if (expr.is(Form::kHas)) access.mode = Access::Mode::kTest;
    return AccessStep(access, memory_);
  }

  const Step* PlanCall(const Expr& call) {
    Invocation invocation = {
        .overload = call.overloads.front(),
        .is_only_overload = call.overloads.size() == 1,
        .arguments = PlanChildren(call),
    };
    const Steps arguments = invocation.arguments;
    if (call.name == "or" || call.name == "orValue") {
      return FallbackStep(arguments, /*unwraps=*/call.name == "orValue", memory_);
    }
    if (call.name == "@in" && invocation.is_only_overload) {
      if (const Step* membership = PlanMembership(arguments[0], arguments[1])) return membership;
    }
    if (IsOneOf(call.name, {"matches", "find", "findAll"})) {
      invocation.regex = CompilePattern(arguments[1], call.children[1]);
      // Kubernetes takes the first argument of matches(text, pattern) for a pattern too.
      if (!call.has_target) CompilePattern(arguments[0], call.children[0]);
    }
    const Step* step = CallStep(invocation, memory_);
    return IsConversion(call.name) && IsConstantStep(arguments[0]) ? Fold(step, call) : step;
  }

  // Returns a step for `item in list` if the list is a constant of plain values, or else null.
  const Step* PlanMembership(const Step* item, const Step* list) {
    if (list->constant() == nullptr || !list->constant()->is(Kind::kList)) return nullptr;
    const std::vector<Value> constants = Items(list->constant()->list(), memory_);
    if (constants.empty()) return ConstantStep(Value::Bool(false), memory_);
    const auto is_plain = [](Value value) {
      return value.kind() >= Kind::kBool && value.kind() <= Kind::kString;
    };
    if (!absl::c_all_of(constants, is_plain)) return nullptr;
    BuiltMap& keys = memory_.New<BuiltMap>();
    for (const Value constant : constants) {
      keys.Set(constant, Value(), memory_);
      if (!constant.is(Kind::kDouble)) continue;
      // An integer finds no double among a map's keys, but does among a list's items.
      for (const Value equal : EqualIntegers(constant)) keys.Set(equal, Value(), memory_);
    }
    return MembershipStep(item, keys, memory_);
  }

  // Returns the compiled pattern if the argument is a constant, or else null.
  const Regex* CompilePattern(const Step* argument, const Expr& expr) {
    const Value* pattern = argument->constant();
    if (pattern == nullptr || !pattern->is(Kind::kString)) return nullptr;
    const absl::StatusOr<const Regex*> regex = CompileRegex(pattern->text(), memory_);
    if (!regex.ok()) problem_.Report(expr.offset, regex.status().message());
    return regex.value_or(nullptr);
  }

  const Step* PlanCollection(const Expr& collection) {
    const bool is_map = collection.is(Form::kMap);
    std::vector<Entry> entries;
    bool is_constant = true;
    for (size_t i = is_map ? 1 : 0; i < collection.children.size(); i += is_map ? 2 : 1) {
      const Expr& value = collection.children[i];
      const Step* key = is_map ? Plan(collection.children[i - 1]) : nullptr;
      entries.push_back({key, Plan(value), value.is_optional_entry});
      is_constant = is_constant && IsConstantStep(key) && IsConstantStep(entries.back().value);
    }
    const absl::Span<const Entry> kept = memory_.Copy(absl::MakeConstSpan(entries));
    const Step* step = is_map ? MapStep(kept, memory_) : ListStep(kept, memory_);
    return is_constant ? Fold(step, collection) : step;
  }

  const Step* PlanMacro(const Expr& macro) {
    const Loop loop = {
        .macro = macro.macro,
        .slot = macro.slot,
        .has_two_variables = macro.variables.size() == 2,
        .range = Plan(macro.children.front()),
        .filter = macro.filter() == nullptr ? nullptr : Plan(*macro.filter()),
        .body = Plan(macro.children.back()),
    };
    return MacroStep(loop, memory_);
  }

  Context& memory_;
  Problem& problem_;
};

}  // namespace

const Step* Plan(const Expr& root, Context& memory, Problem& problem) {
  return Planner(memory, problem).Plan(root);
}

}  // namespace pinnace::cel
