#include "tools/pinnace/objects/kind_words.h"

#include <optional>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include "libs/base/text.h"

namespace pinnace::cli {
namespace {

absl::Status UnknownKind(absl::string_view word, const Catalog& catalog) {
  std::vector<absl::string_view> spellings;
  for (const Kind* kind : catalog.Kinds()) spellings.push_back(kind->plural);
  const std::optional<absl::string_view> likely = ClosestMatch(word, spellings);
  const std::string hint =
      likely ? absl::StrCat("did you mean ", *likely, "?") : "it has " + KnownKinds(catalog);
  return absl::InvalidArgumentError(absl::StrCat("the server has no kind \"", word, "\"; ", hint));
}

// Returns the kind that `word` spells, or null if the cluster has none.
absl::StatusOr<const KindVersion*> LookUpKind(absl::string_view word, LazyCluster& cluster) {
  if (const KindVersion* served = cluster.catalog().FindVersionBySpelling(word)) return served;
  if (absl::Status status = cluster.LoadCustomKinds(); !status.ok()) return status;
  return cluster.catalog().FindVersionBySpelling(word);
}

std::vector<const KindVersion*> KindsInCategory(absl::string_view category,
                                                const Catalog& catalog) {
  std::vector<const KindVersion*> members;
  for (const Kind* kind : catalog.Kinds()) {
    const KindVersion* preferred = catalog.Find(*kind);
    if (preferred->served && absl::c_linear_search(preferred->categories, category)) {
      members.push_back(preferred);
    }
  }
  return members;
}

}  // namespace

std::string KnownKinds(const Catalog& catalog) {
  return absl::StrJoin(catalog.Kinds(), ", ", [](std::string* out, const Kind* kind) {
    absl::StrAppend(out, kind->plural);
  });
}

absl::StatusOr<const KindVersion*> ParseKind(absl::string_view word, LazyCluster& cluster) {
  absl::StatusOr<const KindVersion*> served = LookUpKind(word, cluster);
  if (served.ok() && *served == nullptr) return UnknownKind(word, cluster.catalog());
  return served;
}

absl::StatusOr<std::vector<const KindVersion*>> ParseKinds(absl::string_view list,
                                                           LazyCluster& cluster) {
  std::vector<const KindVersion*> kinds;
  for (const absl::string_view word : absl::StrSplit(list, ',')) {
    const absl::StatusOr<const KindVersion*> served = LookUpKind(word, cluster);
    if (!served.ok()) return served.status();
    // As in kubectl, a category comes before a custom kind's short name.
    std::vector<const KindVersion*> meant = KindsInCategory(word, cluster.catalog());
    const bool is_built_in = *served != nullptr && !(*served)->kind.custom();
    if (is_built_in || (*served != nullptr && meant.empty())) meant = {*served};
    if (meant.empty()) return UnknownKind(word, cluster.catalog());
    kinds.insert(kinds.end(), meant.begin(), meant.end());
  }
  return kinds;
}

}  // namespace pinnace::cli
