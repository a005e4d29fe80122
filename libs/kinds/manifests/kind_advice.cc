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

// Returns the kind that has exactly this name, or null. One of `group` comes before any other.
const Kind* FindKindNamed(const Catalog& catalog, absl::string_view name, absl::string_view group) {
  const Kind* first = nullptr;
  for (const Kind* kind : catalog.Kinds()) {
    if (kind->name != name) continue;
    if (kind->group == group) return kind;
    if (first == nullptr) first = kind;
  }
  return first;
}

// Says what to do about a kind that resembles none of the catalog's.
std::string AdviseOnStrangeKind(const Catalog& catalog, absl::string_view group) {
  if (absl::StrContains(group, '.') && !absl::EndsWith(group, ".k8s.io")) {
    return "apply its CustomResourceDefinition first, or with it";
  }
  std::vector<absl::string_view> names;
  for (const Kind* kind : catalog.built_in_kinds()) names.push_back(kind->name);
  return absl::StrCat("Pinnace has ", absl::StrJoin(names, ", "));
}

FieldProblem ExplainUnknownName(const Catalog& catalog, absl::string_view name,
                                absl::string_view group) {
  std::vector<absl::string_view> names;
  for (const Kind* kind : catalog.Kinds()) names.push_back(kind->name);
  const Kind* respelled = catalog.FindBySpelling(name);
  const std::optional<absl::string_view> meant =
      respelled != nullptr ? respelled->name : ClosestMatch(name, names);
  std::string fix = LookalikeAdvice(name);
  if (fix.empty()) {
    fix = meant.has_value() ? absl::StrCat("did you mean \"", *meant, "\"?")
                            : AdviseOnStrangeKind(catalog, group);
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
  const Kind* kind = FindKindNamed(catalog, name, GroupOf(version));
  if (kind == nullptr) return ExplainUnknownName(catalog, name, GroupOf(version));
  const KindVersion& preferred = *catalog.Find(*kind);
  const std::string fix = preferred.served
                              ? absl::StrCat("write \"apiVersion: ", preferred.ApiVersion(), "\"")
                              : "its CustomResourceDefinition serves no version";
  if (version.empty()) return ExplainMissingField(object, "apiVersion", fix);
  const std::string advice = LookalikeAdvice(version);
  return Problem("apiVersion", absl::StrCat("there is no ", name, " in \"", version, "\""),
                 advice.empty() ? fix : advice);
}

}  // namespace pinnace
