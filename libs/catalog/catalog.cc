#include "libs/catalog/catalog.h"

#include <string>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

namespace pinnace {
namespace {

bool IsStorageVersion(const KindVersion& served) { return served.version == served.kind.version; }

std::vector<KindVersion> WithOtherApiVersions(std::vector<KindVersion> versions) {
  for (KindVersion& served : versions) {
    for (const KindVersion& other : versions) {
      if (&other != &served && &other.kind == &served.kind) {
        served.other_api_versions.push_back(other.ApiVersion());
      }
    }
  }
  return versions;
}

KindSet StoredKindsOf(absl::Span<const KindVersion> versions) {
  std::vector<const Kind*> kinds;
  for (const KindVersion& served : versions) {
    if (IsStorageVersion(served)) kinds.push_back(&served.kind);
  }
  return KindSet(std::move(kinds));
}

bool AnswersToName(const KindVersion& served, const std::string& lower_case_name) {
  return lower_case_name == served.kind.plural || lower_case_name == served.kind.Singular() ||
         absl::c_linear_search(served.short_names, lower_case_name);
}

// `qualifier` is what follows the name and a dot: nothing, "apps" or "v1.apps".
bool AnswersToQualifier(const KindVersion& served, absl::string_view qualifier) {
  const absl::string_view group = served.kind.group;
  return qualifier.empty() || qualifier == group ||
         qualifier == absl::StrCat(served.version, ".", group);
}

}  // namespace

Catalog::Catalog(std::vector<KindVersion> versions)
    : versions_(WithOtherApiVersions(std::move(versions))), kinds_(StoredKindsOf(versions_)) {
  for (const KindVersion& served : versions_) {
    if (IsStorageVersion(served)) storage_versions_[&served.kind] = &served;
  }
}

const KindVersion* Catalog::Find(absl::string_view api_version, absl::string_view plural) const {
  for (const KindVersion& served : versions_) {
    if (served.kind.plural == plural && served.ApiVersion() == api_version) return &served;
  }
  return nullptr;
}

const KindVersion& Catalog::StorageVersionOf(const Kind& kind) const {
  return *storage_versions_.at(&kind);
}

const Kind* Catalog::FindBySpelling(absl::string_view spelling) const {
  if (const Kind* kind = kinds_.FindByQualifiedPlural(spelling)) return kind;
  const std::pair<std::string, std::string> parts =
      absl::StrSplit(absl::AsciiStrToLower(spelling), absl::MaxSplits('.', 1));
  const auto& [name, qualifier] = parts;
  for (const KindVersion& served : versions_) {
    if (AnswersToName(served, name) && AnswersToQualifier(served, qualifier)) return &served.kind;
  }
  return nullptr;
}

}  // namespace pinnace
