#include "libs/cel/check/checker.h"

#include <algorithm>
#include <string>
#include <utility>

#include <absl/container/inlined_vector.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "libs/cel/escaping.h"
#include "libs/cel/functions/function.h"

namespace pinnace::cel {
namespace {

// A property that is named by a reserved word may be selected with or without its escape.
const Type* FindField(const Type& object, absl::string_view name) {
  auto field = object.fields->find(name);
  if (field == object.fields->end() && IsReservedWord(name)) {
    field = object.fields->find(*EscapeName(name));
  }
  return field == object.fields->end() ? nullptr : field->second;
}

// Spells the types of a call's arguments, as in "string.(int, int)".
std::string DescribeArguments(const Expr& call, Unifier& types) {
  std::vector<std::string> names;
  for (const Expr& child : call.children) names.push_back(TypeName(*types.Finish(*child.type)));
  if (!call.has_target) return absl::StrCat("(", absl::StrJoin(names, ", "), ")");
  return absl::StrCat(names.front(), ".(", absl::StrJoin(names.begin() + 1, names.end(), ", "),
                      ")");
}

class Checker {
 public:
  Checker(absl::Span<const Variable> variables, Unifier& types, Problem& problem)
      : scope_(variables.begin(), variables.end()),
        usage_{std::vector<bool>(variables.size()), variables.size()},
        types_(types),
        problem_(problem) {}

  Usage CheckAll(Expr& root) {
    Check(root);
    Finish(root);
    RefuseIfExhausted(root);
    return std::move(usage_);
  }

 private:
  using Form = Expr::Form;

  void RefuseIfExhausted(const Expr& expr) {
    if (types_.exhausted()) problem_.Report(expr.offset, "the expression's types are too complex");
  }

  const Type* Fail(const Expr& expr, absl::string_view message) {
    RefuseIfExhausted(expr);
    problem_.Report(expr.offset, message);
    return &kDynType;
  }

  const Type& Check(Expr& expr) {
    if (!problem_.found()) expr.type = types_.Resolve(*Infer(expr));
    RefuseIfExhausted(expr);
    return *expr.type;
  }

  void Expect(Expr& expr, const Type& wanted) {
    if (types_.Unify(Check(expr), wanted)) return;
    Fail(expr, absl::StrCat("expected type '", TypeName(wanted), "' but found '",
                            TypeName(*expr.type), "'"));
  }

  void Finish(Expr& expr) {
    expr.type = types_.Finish(*expr.type);
    for (Expr& child : expr.children) Finish(child);
  }

  const Type* Infer(Expr& expr) {
    switch (expr.form) {
      case Form::kConstant:
        return &RuntimeType(expr.constant);
      case Form::kVariable:
        return InferVariable(expr);
      case Form::kSelect:
        return InferSelection(expr);
      case Form::kHas:
        InferField(expr);
        return &kBoolType;
      case Form::kIndex:
      case Form::kCall:
      case Form::kConditional:
        return InferCall(expr);
      case Form::kAnd:
      case Form::kOr:
        for (Expr& term : expr.children) Expect(term, kBoolType);
        return &kBoolType;
      case Form::kList:
        return types_.Keep(ListOf(*InferEntries(expr, /*first=*/0, /*stride=*/1)));
      case Form::kMap: {
        const Type* key = InferEntries(expr, /*first=*/0, /*stride=*/2);
        return types_.Keep(MapOf(*key, *InferEntries(expr, /*first=*/1, /*stride=*/2)));
      }
      case Form::kMacro:
        return InferMacro(expr);
    }
    return &kDynType;
  }

  const Type* BecomeTypeName(Expr& expr, const Type& named) {
    expr.form = Form::kConstant;
    expr.constant = Value::Of(named);
    expr.children.clear();
    return types_.Keep(TypeOf(named));
  }

  const Type* InferVariable(Expr& expr) {
    // As in Kubernetes, a variable counts as mentioned even where a macro's variable hides it.
    for (size_t slot = 0; slot < usage_.variables.size(); ++slot) {
      if (scope_[slot].name == expr.name) usage_.variables[slot] = true;
    }
    for (size_t slot = scope_.size(); slot > 0; --slot) {
      if (scope_[slot - 1].name != expr.name) continue;
      expr.slot = slot - 1;
      return scope_[expr.slot].type;
    }
    if (const Type* named = FindNamedType(expr.name)) return BecomeTypeName(expr, *named);
    return Fail(expr, absl::StrCat("undeclared reference to '", expr.name, "'"));
  }

  const Type* InferSelection(Expr& expr) {
    if (const Type* named = FindNamedType(QualifiedName(expr))) return BecomeTypeName(expr, *named);
    return InferField(expr);
  }

  const Type* InferField(Expr& expr) {
    const Type* operand = &Check(expr.children.front());
    const bool is_optional = expr.is_optional || operand->kind == Kind::kOptional;
    if (operand->kind == Kind::kOptional) operand = operand->parameters[0];
    const Type* field = &kDynType;
    if (operand->kind == Kind::kMap) {
      field = operand->parameters[1];
    } else if (operand->kind == Kind::kObject) {
      field = FindField(*operand, expr.name);
      if (field == nullptr) return Fail(expr, absl::StrCat("undefined field '", expr.name, "'"));
    } else if (operand->kind == Kind::kVariable) {
      types_.Unify(kDynType, *operand);
    } else if (operand->kind != Kind::kDyn) {
      return Fail(expr,
                  absl::StrCat("type '", TypeName(*operand), "' does not support field selection"));
    }
    return is_optional ? types_.Keep(OptionalOf(*field)) : field;
  }

  // Returns the function that a call names. A target that is a namespace is taken off the call.
  static const Function* FindCallee(Expr& call) {
    if (call.has_target && call.children.front().is(Form::kVariable)) {
      const std::string qualified = absl::StrCat(call.children.front().name, ".", call.name);
      if (const Function* function = FindFunction(qualified)) {
        call.children.erase(call.children.begin());
        call.has_target = false;
        call.name = function->name;
        return function;
      }
    }
    return FindFunction(call.name);
  }

  const Type* InferCall(Expr& call) {
    const Function* function = FindCallee(call);
    absl::InlinedVector<const Type*, 4> arguments;
    for (Expr& child : call.children) arguments.push_back(&Check(child));
    if (problem_.found()) return &kDynType;
    if (function == nullptr) {
      return Fail(call, absl::StrCat("undeclared reference to '", call.name, "'"));
    }
    const Type* result = nullptr;
    for (const Overload& overload : function->overloads) {
      if (overload.has_target != call.has_target) continue;
      const Type* applied = types_.Apply(overload.parameters, *overload.result, arguments);
      if (applied == nullptr) continue;
      call.overloads.push_back(&overload);
      result = result == nullptr || SameType(*result, *applied) ? applied : &kDynType;
    }
    if (result != nullptr) return result;
    return Fail(call, absl::StrCat("found no matching overload for '", call.name, "' applied to '",
                                   DescribeArguments(call, types_), "'"));
  }

  // Returns the type of what is inside an expression that must be an optional.
  const Type* InferInsideOptional(Expr& expr) {
    const Type* inside = types_.NewVariable();
    Expect(expr, *types_.Keep(OptionalOf(*inside)));
    return expr.type->kind == Kind::kDyn ? &kDynType : types_.Resolve(*inside);
  }

  // Returns the one type of a list's items, or of a map's keys or values.
  const Type* InferEntries(Expr& collection, size_t first, size_t stride) {
    const Type* joined = nullptr;
    for (size_t i = first; i < collection.children.size(); i += stride) {
      Expr& entry = collection.children[i];
      const Type* type = entry.is_optional_entry ? InferInsideOptional(entry) : &Check(entry);
      joined = joined == nullptr ? type : types_.Join(*joined, *type);
    }
    return joined == nullptr ? types_.NewVariable() : joined;
  }

  // Checks a macro's range, and brings its variables into scope.
  void DeclareVariables(Expr& macro) {
    Expr& range = macro.children.front();
    const Type* first = &kDynType;
    const Type* second = &kDynType;
    if (macro.macro == Macro::kOptMap || macro.macro == Macro::kOptFlatMap) {
      first = InferInsideOptional(range);
    } else if (Check(range).kind == Kind::kList) {
      second = range.type->parameters[0];
      first = macro.variables.size() == 2 ? &kIntType : second;
    } else if (range.type->kind == Kind::kMap) {
      first = range.type->parameters[0];
      second = range.type->parameters[1];
    } else if (range.type->kind == Kind::kVariable) {
      types_.Unify(kDynType, *range.type);
    } else if (range.type->kind != Kind::kDyn) {
      Fail(range, absl::StrCat("expression of type '", TypeName(*range.type),
                               "' cannot be range of a comprehension (must be list, map, or "
                               "dynamic)"));
    }
    macro.slot = scope_.size();
    scope_.push_back({macro.variables[0], first});
    if (macro.variables.size() == 2) scope_.push_back({macro.variables[1], second});
    usage_.slots = std::max(usage_.slots, scope_.size());
  }

  const Type* InferMacro(Expr& macro) {
    DeclareVariables(macro);
    if (macro.filter() != nullptr) Expect(macro.children[1], kBoolType);
    const Type* result = InferBody(macro.macro, *scope_[macro.slot].type, macro.children.back());
    scope_.resize(macro.slot);
    return result;
  }

  // Checks the body of a macro whose first variable is of type `first`, and returns the macro's
  // type.
  const Type* InferBody(Macro macro, const Type& first, Expr& body) {
    switch (macro) {
      case Macro::kAll:
      case Macro::kExists:
      case Macro::kExistsOne:
        Expect(body, kBoolType);
        return &kBoolType;
      case Macro::kFilter:
        Expect(body, kBoolType);
        return types_.Keep(ListOf(first));
      case Macro::kMap:
        return types_.Keep(ListOf(Check(body)));
      case Macro::kTransformMap:
        return types_.Keep(MapOf(first, Check(body)));
      case Macro::kTransformMapEntry: {
        const Type* map = types_.Keep(MapOf(*types_.NewVariable(), *types_.NewVariable()));
        Expect(body, *map);
        return map;
      }
      case Macro::kOptMap:
        return types_.Keep(OptionalOf(Check(body)));
      case Macro::kOptFlatMap:
        InferInsideOptional(body);
        return body.type;
    }
    return &kDynType;
  }

  std::vector<Variable> scope_;  // Outermost first. A variable's index is its slot.
  Usage usage_;
  Unifier& types_;
  Problem& problem_;
};

}  // namespace

Usage CheckTypes(Expr& root, absl::Span<const Variable> variables, Unifier& types,
                 Problem& problem) {
  return Checker(variables, types, problem).CheckAll(root);
}

}  // namespace pinnace::cel
