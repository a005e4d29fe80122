#include "libs/kinds/manifests/kind_advice.h"

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "libs/base/text.h"
#include "libs/codec/field_advice.h"
#include "libs/kinds/built_in.h"
#include "libs/object/kind.h"
#include "libs/object/kind_set.h"
#include "libs/text/unicode.h"

namespace pinnace {
namespace {

constexpr size_t kMaxNameBytes = 64;

FieldProblem Problem(absl::string_view path, std::string what, std::string fix) {
  return {FieldProblem::Type::kWrongValue, std::string(path), std::move(what), std::move(fix)};
}

// `fix` applies unless the field is there in disguise, or one level down.
FieldProblem Missing(const Json& object, absl::string_view field, std::string fix) {
  const std::string what = absl::StrCat(field, " is not set");
  for (const auto& member : object.get_object()) {
    const absl::string_view key = Truncate(View(member.key()), kMaxNameBytes);
    if (key == field) {
      return Problem(key, absl::StrCat("expected a name, found ", DescribeValue(member.value())),
                     fix);
    }
    if (std::string advice = LookalikeAdvice(key); !advice.empty()) {
      return Problem(key, what, advice);
    }
    if (absl::EqualsIgnoreCase(key, field) || ClosestMatch(key, {field}).has_value()) {
      return Problem(key, what, absl::StrCat("did you mean \"", field, "\"?"));
    }
    if (key == "metadata" && FindMember(member.value(), field) != nullptr) {
      return Problem(absl::StrCat(key, ".", field), what, "remove its indentation");
    }
  }
  return Problem("", what, fix);
}

FieldProblem UnknownName(absl::string_view name) {
  std::vector<absl::string_view> names;
  for (const Kind* kind : BuiltInKinds()) names.push_back(kind->name);
  const Kind* respelled = BuiltInCatalog().FindBySpelling(name);
  const std::optional<absl::string_view> meant =
      respelled != nullptr ? respelled->name : ClosestMatch(name, names);
  std::string fix = LookalikeAdvice(name);
  if (fix.empty()) {
    fix = meant.has_value() ? absl::StrCat("did you mean \"", *meant, "\"?")
                            : absl::StrCat("Pinnace has ", absl::StrJoin(names, ", "));
  }
  return Problem("kind", absl::StrCat("there is no kind \"", name, "\""), fix);
}

}  // namespace

FieldProblem ExplainUnknownKind(const Json& object) {
  const absl::string_view name = Truncate(StringMember(object, "kind"), kMaxNameBytes);
  const absl::string_view version = Truncate(StringMember(object, "apiVersion"), kMaxNameBytes);
  if (name.empty()) return Missing(object, "kind", "add a line such as \"kind: Pod\"");
  if (absl::EndsWith(name, "List")) {
    return FindMember(object, "items") == nullptr
               ? Missing(object, "items", "put the objects under \"items:\"")
               : Problem("kind", "a List cannot hold another", "move its items to the outer one");
  }
  const Kind* kind = BuiltInCatalog().FindBySpelling(name);
  if (kind == nullptr || kind->name != name) return UnknownName(name);
  const std::string fix = absl::StrCat("write \"apiVersion: ", kind->ApiVersion(), "\"");
  if (version.empty()) return Missing(object, "apiVersion", fix);
  const std::string advice = LookalikeAdvice(version);
  return Problem("apiVersion", absl::StrCat("there is no ", name, " in \"", version, "\""),
                 advice.empty() ? fix : advice);
}

}  // namespace pinnace
