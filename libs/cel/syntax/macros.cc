#include "libs/cel/syntax/macros.h"

#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

namespace pinnace::cel {
namespace {

struct MacroSyntax {
  absl::string_view name;
  size_t arguments;
  int variables;  // How many of the arguments, from the first, are names to bind.
  Macro macro;
};

constexpr MacroSyntax kMacros[] = {
    {"all", 2, 1, Macro::kAll},
    {"all", 3, 2, Macro::kAll},
    {"exists", 2, 1, Macro::kExists},
    {"exists", 3, 2, Macro::kExists},
    {"exists_one", 2, 1, Macro::kExistsOne},
    {"exists_one", 3, 2, Macro::kExistsOne},
    {"existsOne", 3, 2, Macro::kExistsOne},
    {"filter", 2, 1, Macro::kFilter},
    {"map", 2, 1, Macro::kMap},
    {"map", 3, 1, Macro::kMap},
    {"transformList", 3, 2, Macro::kMap},
    {"transformList", 4, 2, Macro::kMap},
    {"transformMap", 3, 2, Macro::kTransformMap},
    {"transformMap", 4, 2, Macro::kTransformMap},
    {"transformMapEntry", 3, 2, Macro::kTransformMapEntry},
    {"transformMapEntry", 4, 2, Macro::kTransformMapEntry},
    {"optMap", 2, 1, Macro::kOptMap},
    {"optFlatMap", 2, 1, Macro::kOptFlatMap},
};

void MakeHas(Expr& call, Problem& problem) {
  Expr selection = std::move(call.children.front());
  if (!selection.is(Expr::Form::kSelect) || selection.is_optional) {
    problem.Report(selection.offset,
                   "invalid argument to has() macro; it takes a field, as in a.b");
  }
  selection.form = Expr::Form::kHas;
  call = std::move(selection);
}

void MakeMacro(const MacroSyntax& syntax, Expr& call, Problem& problem) {
  const auto first = call.children.begin() + 1;
  const auto last = first + syntax.variables;
  for (auto variable = first; variable != last; ++variable) {
    if (!variable->is(Expr::Form::kVariable)) {
      problem.Report(variable->offset, "argument must be a simple name");
    } else if (variable->name == "__result__") {
      problem.Report(variable->offset, "iteration variable overwrites accumulator variable");
    } else if (absl::c_linear_search(call.variables, variable->name)) {
      problem.Report(variable->offset, absl::StrCat("duplicate variable name: ", variable->name));
    }
    call.variables.push_back(variable->name);
  }
  call.children.erase(first, last);
  call.form = Expr::Form::kMacro;
  call.macro = syntax.macro;
}

}  // namespace

void RecognizeMacro(Expr& call, Problem& problem) {
  if (!call.has_target) {
    if (call.name == "has" && call.children.size() == 1) MakeHas(call, problem);
    return;
  }
  for (const MacroSyntax& syntax : kMacros) {
    if (syntax.name == call.name && syntax.arguments + 1 == call.children.size()) {
      MakeMacro(syntax, call, problem);
      return;
    }
  }
}

}  // namespace pinnace::cel
