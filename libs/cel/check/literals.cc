#include "libs/cel/check/literals.h"

#include <vector>

#include <absl/strings/str_cat.h>

#include "libs/cel/functions/standard/format.h"

namespace pinnace::cel {
namespace {

const Type& EntryType(const Expr& entry) {
  const bool is_unwrapped = entry.is_optional_entry && entry.type->kind == Kind::kOptional;
  return is_unwrapped ? *entry.type->parameters[0] : *entry.type;
}

void CheckHomogeneous(const Expr& collection, Problem& problem) {
  const size_t stride = collection.is(Expr::Form::kMap) ? 2 : 1;
  for (size_t i = stride; i < collection.children.size(); ++i) {
    const Type& first = EntryType(collection.children[i % stride]);
    const Type& found = EntryType(collection.children[i]);
    if (SameType(first, found)) continue;
    problem.Report(
        collection.children[i].offset,
        absl::StrCat("expected type '", TypeName(first), "' but found '", TypeName(found), "'"));
    return;
  }
}

bool IsCollection(const Expr& expr) {
  return expr.is(Expr::Form::kList) || expr.is(Expr::Form::kMap);
}

void CheckFormatArgument(char verb, const Expr& argument, Problem& problem) {
  if (argument.type->kind != Kind::kDyn && !VerbAccepts(verb, argument.type->kind)) {
    problem.Report(argument.offset, DescribeWrongArgument(verb, TypeName(*argument.type)));
  } else if (IsCollection(argument)) {
    for (const Expr& entry : argument.children) CheckFormatArgument(verb, entry, problem);
  }
}

void CheckFormatCall(const Expr& call, Problem& problem) {
  const Expr& format = call.children[0];
  const Expr& arguments = call.children[1];
  if (!format.IsConstant(Kind::kString) || !arguments.is(Expr::Form::kList)) return;
  const absl::StatusOr<std::vector<FormatPiece>> pieces = ParseFormat(format.constant.text());
  if (!pieces.ok()) {
    problem.Report(call.offset, pieces.status().message());
    return;
  }
  size_t clauses = 0;
  for (const FormatPiece& piece : *pieces) {
    if (!piece.is_clause()) continue;
    if (clauses < arguments.children.size()) {
      CheckFormatArgument(piece.verb, arguments.children[clauses], problem);
    }
    ++clauses;
  }
  if (clauses != arguments.children.size()) {
    problem.Report(call.offset, absl::StrCat("the format needs ", clauses, " arguments, but has ",
                                             arguments.children.size()));
  }
}

void CheckLiteralsBelow(const Expr& expr, bool within_format, Problem& problem) {
  if (expr.is(Expr::Form::kCall) && expr.name == "format") {
    within_format = true;
    CheckFormatCall(expr, problem);
  }
  if (IsCollection(expr) && !within_format) CheckHomogeneous(expr, problem);
  for (const Expr& child : expr.children) CheckLiteralsBelow(child, within_format, problem);
}

}  // namespace

void CheckLiterals(const Expr& root, Problem& problem) {
  CheckLiteralsBelow(root, /*within_format=*/false, problem);
}

}  // namespace pinnace::cel
