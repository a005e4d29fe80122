#include "libs/kinds/manifests/kind_advice.h"

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "libs/base/text.h"
#include "libs/codec/missing_field.h"
#include "libs/object/kind.h"
#include "libs/text/unicode.h"

namespace pinnace {
namespace {

constexpr size_t kMaxNameBytes = 64;

FieldProblem Problem(absl::string_view path, std::string what, std::string fix) {
  return {FieldProblem::Type::kWrongValue, std::string(path), std::move(what), std::move(fix)};
}

FieldProblem ExplainUnknownName(const Catalog& catalog, absl::string_view name) {
  std::vector<absl::string_view> names;
  for (const Kind* kind : catalog.built_in_kinds()) names.push_back(kind->name);
  const Kind* respelled = catalog.FindBySpelling(name);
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

FieldProblem ExplainUnknownKind(const Catalog& catalog, const Json& object) {
  const absl::string_view name = Truncate(StringMember(object, "kind"), kMaxNameBytes);
  const absl::string_view version = Truncate(StringMember(object, "apiVersion"), kMaxNameBytes);
  if (absl::EndsWith(name, "List")) {
    return FindMember(object, "items") == nullptr
               ? ExplainMissingField(object, "items", "put the objects under \"items:\"")
               : Problem("kind", "a List cannot hold another", "move its items to the outer one");
  }
  const Kind* kind = catalog.FindBySpelling(name);
  if (kind == nullptr || kind->name != name) return ExplainUnknownName(catalog, name);
  const std::string fix = absl::StrCat("write \"apiVersion: ", kind->ApiVersion(), "\"");
  if (version.empty()) return ExplainMissingField(object, "apiVersion", fix);
  const std::string advice = LookalikeAdvice(version);
  return Problem("apiVersion", absl::StrCat("there is no ", name, " in \"", version, "\""),
                 advice.empty() ? fix : advice);
}

}  // namespace pinnace
