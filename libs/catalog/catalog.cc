#include "libs/catalog/catalog.h"

#include <algorithm>
#include <string>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "libs/base/log.h"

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
  return lower_case_name == served.kind.plural || lower_case_name == served.singular ||
         lower_case_name == served.kind.Singular() ||
         absl::c_linear_search(served.short_names, lower_case_name);
}

// `qualifier` is what follows the name and a dot: nothing, "apps" or "v1.apps".
bool AnswersToQualifier(const KindVersion& served, absl::string_view qualifier) {
  const absl::string_view group = served.kind.group;
  return qualifier.empty() || qualifier == group ||
         qualifier == absl::StrCat(served.version, ".", group);
}

const KindVersion* FindServed(const CustomKind& custom, absl::string_view api_version) {
  for (const KindVersion& version : custom.versions) {
    if (version.served && version.ApiVersion() == api_version) return &version;
  }
  return nullptr;
}

}  // namespace

Catalog::BuiltIn::BuiltIn(std::vector<KindVersion> all)
    : versions(WithOtherApiVersions(std::move(all))), kinds(StoredKindsOf(versions)) {
  for (const KindVersion& served : versions) {
    if (!IsStorageVersion(served)) continue;
    const auto number = static_cast<size_t>(served.kind.number);
    if (number >= by_number.size()) by_number.resize(number + 1);
    by_number[number] = &served;
  }
}

Catalog::Catalog(std::vector<KindVersion> built_in)
    : built_in_(std::make_shared<const BuiltIn>(std::move(built_in))) {}

void Catalog::Put(SharedCustomKind custom) {
  const absl::string_view name = custom->definition->name();
  Remove(name);
  const auto place = PlaceOf(name);
  custom_.insert(place, std::move(custom));
}

void Catalog::Remove(absl::string_view qualified_plural) {
  if (FindCustom(qualified_plural) != nullptr) custom_.erase(PlaceOf(qualified_plural));
}

std::vector<const Kind*> Catalog::Kinds() const {
  std::vector<const Kind*> kinds(built_in_kinds().begin(), built_in_kinds().end());
  for (const SharedCustomKind& custom : custom_) kinds.push_back(&custom->kind);
  return kinds;
}

std::vector<const KindVersion*> Catalog::ServedVersions() const {
  std::vector<const KindVersion*> versions;
  for (const KindVersion& version : built_in_versions()) versions.push_back(&version);
  for (const SharedCustomKind& custom : custom_) {
    for (const KindVersion& version : custom->versions) {
      if (version.served) versions.push_back(&version);
    }
  }
  return versions;
}

const KindVersion* Catalog::Find(absl::string_view api_version, absl::string_view plural) const {
  for (const KindVersion& served : built_in_versions()) {
    if (served.kind.plural == plural && served.ApiVersion() == api_version) return &served;
  }
  const CustomKind* custom = FindCustom(absl::StrCat(plural, ".", GroupOf(api_version)));
  if (custom == nullptr) return nullptr;
  return FindServed(*custom, api_version);
}

const KindVersion* Catalog::FindByName(absl::string_view api_version,
                                       absl::string_view name) const {
  for (const KindVersion& served : built_in_versions()) {
    if (served.kind.name == name && served.ApiVersion() == api_version) return &served;
  }
  const absl::string_view group = GroupOf(api_version);
  for (const SharedCustomKind& custom : custom_) {
    if (custom->kind.name == name && custom->kind.group == group) {
      return FindServed(*custom, api_version);
    }
  }
  return nullptr;
}

const KindVersion* Catalog::Find(const Kind& kind, absl::string_view version) const {
  if (!kind.custom()) {
    if (!version.empty()) return Find(GroupVersion(kind.group, version), kind.plural);
    const auto number = static_cast<size_t>(kind.number);
    return number < built_in_->by_number.size() ? built_in_->by_number[number] : nullptr;
  }
  const CustomKind* custom = FindCustom(kind.QualifiedPlural());
  if (custom == nullptr || &custom->kind != &kind) return nullptr;
  if (version.empty()) return &custom->preferred_version();
  return FindServed(*custom, GroupVersion(kind.group, version));
}

const KindVersion* Catalog::FindVersionBySpelling(absl::string_view spelling) const {
  if (const Kind* kind = built_in_kinds().FindByQualifiedPlural(spelling)) return Find(*kind);
  if (const CustomKind* custom = FindCustom(spelling)) return &custom->preferred_version();
  const std::pair<std::string, std::string> parts =
      absl::StrSplit(absl::AsciiStrToLower(spelling), absl::MaxSplits('.', 1));
  const auto& [name, qualifier] = parts;
  for (const KindVersion& served : built_in_versions()) {
    if (AnswersToName(served, name) && AnswersToQualifier(served, qualifier)) return &served;
  }
  for (const SharedCustomKind& custom : custom_) {
    for (const KindVersion& version : custom->versions) {
      if (version.served && AnswersToName(version, name) &&
          AnswersToQualifier(version, qualifier)) {
        return &version;
      }
    }
  }
  return nullptr;
}

const Kind* Catalog::FindBySpelling(absl::string_view spelling) const {
  const KindVersion* served = FindVersionBySpelling(spelling);
  return served != nullptr ? &served->kind : nullptr;
}

const CustomKind* Catalog::FindCustom(absl::string_view qualified_plural) const {
  const auto place = PlaceOf(qualified_plural);
  const bool found = place != custom_.end() && (*place)->definition->name() == qualified_plural;
  return found ? place->get() : nullptr;
}

const KindVersion& Catalog::StorageVersionOf(const Kind& kind) const {
  const KindVersion* preferred = Find(kind);
  if (preferred == nullptr) Die(absl::StrCat("the catalog lacks ", kind.QualifiedPlural()));
  return preferred->custom != nullptr ? *preferred->custom->storage_version : *preferred;
}

std::vector<SharedCustomKind>::const_iterator Catalog::PlaceOf(
    absl::string_view qualified_plural) const {
  // A definition's name is the qualified plural of its kind.
  const auto name_of = [](const SharedCustomKind& custom) { return custom->definition->name(); };
  return std::ranges::lower_bound(custom_, qualified_plural, {}, name_of);
}

}  // namespace pinnace
