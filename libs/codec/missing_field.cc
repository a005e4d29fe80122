#include "libs/codec/missing_field.h"

#include <cstddef>
#include <utility>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "libs/codec/field_advice.h"
#include "libs/text/unicode.h"

namespace pinnace {

FieldProblem ExplainMissingField(const Json& object, absl::string_view field, std::string fix) {
  constexpr size_t kMaxShownKeyBytes = 64;
  FieldProblem problem = {.type = FieldProblem::Type::kWrongValue,
                          .what = absl::StrCat(field, " is not set"),
                          .fix = std::move(fix)};
  for (const auto& member : object.get_object()) {
    std::string path(Truncate(View(member.key()), kMaxShownKeyBytes));
    if (path == field) {
      problem.what = absl::StrCat("expected a name, found ", DescribeValue(member.value()));
    } else if (std::string advice = LookalikeAdvice(path); !advice.empty()) {
      problem.fix = std::move(advice);
    } else if (absl::EqualsIgnoreCase(path, field) || ClosestMatch(path, {field}).has_value()) {
      problem.fix = absl::StrCat("did you mean \"", field, "\"?");
    } else if (path == "metadata" && FindMember(member.value(), field) != nullptr) {
      absl::StrAppend(&path, ".", field);
      problem.fix = "remove its indentation";
    } else {
      continue;
    }
    problem.path = std::move(path);
    break;
  }
  return problem;
}

}  // namespace pinnace
