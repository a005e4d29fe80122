#include "services/controller-manager/cleanup/owners_by_kind.h"

#include <absl/strings/str_cat.h>

#include "libs/object/kind_set.h"

namespace pinnace::controller_manager {
namespace {

bool NamesBuiltInKind(const Owner& owner) {
  return BuiltInKinds().FindByName(owner.api_version, owner.kind) != nullptr;
}

std::string QualifiedKind(absl::string_view name, absl::string_view group) {
  return absl::StrCat(name, ".", group);
}

}  // namespace

void OwnersByKind::AddOwnersOf(const Object& dependent) {
  for (const Owner& owner : dependent.owners()) {
    if (NamesBuiltInKind(owner)) continue;
    ++references_[QualifiedKind(owner.kind, GroupOf(owner.api_version))][owner.uid];
  }
}

void OwnersByKind::RemoveOwnersOf(const Object& dependent) {
  for (const Owner& owner : dependent.owners()) {
    if (NamesBuiltInKind(owner)) continue;
    const std::string kind = QualifiedKind(owner.kind, GroupOf(owner.api_version));
    auto& counts = references_[kind];
    const int remaining = --counts[owner.uid];
    if (remaining == 0) counts.erase(owner.uid);
    if (counts.empty()) references_.erase(kind);
  }
}

std::vector<std::string> OwnersByKind::UidsOf(const Kind& kind) const {
  std::vector<std::string> uids;
  const auto found = references_.find(QualifiedKind(kind.name, kind.group));
  if (found == references_.end()) return uids;
  for (const auto& [uid, count] : found->second) uids.push_back(uid);
  return uids;
}

}  // namespace pinnace::controller_manager
