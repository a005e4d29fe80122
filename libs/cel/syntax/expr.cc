#include "libs/cel/syntax/expr.h"

#include <absl/strings/str_cat.h>

namespace pinnace::cel {

std::string QualifiedName(const Expr& expr) {
  if (expr.is(Expr::Form::kVariable)) return std::string(expr.name);
  if (!expr.is(Expr::Form::kSelect) || expr.is_optional) return "";
  std::string name = QualifiedName(expr.children.front());
  if (!name.empty()) absl::StrAppend(&name, ".", expr.name);
  return name;
}

}  // namespace pinnace::cel
