#include "services/controller-manager/shared/known_kinds.h"

#include <algorithm>
#include <optional>

#include "libs/catalog/custom_kind.h"
#include "libs/object/kind_set.h"
#include "libs/views/definitions.h"

namespace pinnace::controller_manager {
namespace {

// Returns nothing for a definition that is null or not established.
std::optional<DefinedKind> ReadDefinedKind(const ObjectPtr& object) {
  if (!object) return std::nullopt;
  CustomResourceDefinition definition = ParseWithoutSchemas(object->bytes());
  const Kind* kind = KindEstablishedBy(definition);
  if (kind == nullptr) return std::nullopt;

  auto& spec = *definition.mutable_spec();
  DefinedKind defined{.kind = kind,
                      .definition_uid = std::string(object->uid()),
                      .converts_by_webhook = spec.conversion().strategy() == "Webhook"};
  const auto is_preferred = [](const auto* a, const auto* b) {
    return a->served() != b->served() ? a->served() : VersionPrecedes(a->name(), b->name());
  };
  auto& versions = *spec.mutable_versions();
  std::sort(versions.pointer_begin(), versions.pointer_end(), is_preferred);
  for (const auto& version : versions) {
    defined.versions.push_back(
        {.api_version = GroupVersion(kind->group, version.name()),
         .served = version.served(),
         .spec_replicas_path = version.subresources().scale().spec_replicas_path()});
  }
  return defined;
}

}  // namespace

const DefinedKind::Version* DefinedKind::FindVersion(absl::string_view api_version) const {
  const auto found = std::ranges::find(versions, api_version, &Version::api_version);
  return found != versions.end() ? &*found : nullptr;
}

void KnownKinds::Update(const ObjectPtr& before, const ObjectPtr& after) {
  const std::optional<DefinedKind> was = ReadDefinedKind(before);
  const std::optional<DefinedKind> is = ReadDefinedKind(after);
  if (was == is) return;
  if (was) Remove(*was);
  if (is) Put(*is);
  for (ChangeHandler& handler : handlers_) {
    if (was) handler(*was->kind);
    if (is && (!was || was->kind != is->kind)) handler(*is->kind);
  }
}

void KnownKinds::Put(DefinedKind defined) {
  const GroupKind key(defined.kind->group, defined.kind->name);
  defined_[key] = std::move(defined);
}

void KnownKinds::Remove(const DefinedKind& defined) {
  const auto found = defined_.find(GroupKind(defined.kind->group, defined.kind->name));
  // A relist may first report the definition that has since taken the kind's name.
  if (found == defined_.end() || found->second.definition_uid != defined.definition_uid) return;
  defined_.erase(found);
}

const Kind* KnownKinds::FindByName(absl::string_view api_version, absl::string_view name) const {
  if (const Kind* built_in = BuiltInKinds().FindByName(api_version, name)) return built_in;
  const DefinedKind* defined = FindDefined(GroupOf(api_version), name);
  if (defined == nullptr) return nullptr;
  const DefinedKind::Version* version = defined->FindVersion(api_version);
  return version != nullptr && version->served ? defined->kind : nullptr;
}

const DefinedKind* KnownKinds::FindDefined(absl::string_view group, absl::string_view name) const {
  const auto found = defined_.find(GroupKind(group, name));
  return found != defined_.end() ? &found->second : nullptr;
}

bool KnownKinds::Contains(const Kind& kind) const {
  if (!kind.custom()) return true;
  const DefinedKind* defined = FindDefined(kind.group, kind.name);
  return defined != nullptr && defined->kind == &kind;
}

std::vector<const Kind*> KnownKinds::List() const {
  std::vector<const Kind*> kinds(BuiltInKinds().begin(), BuiltInKinds().end());
  for (const auto& [key, defined] : defined_) kinds.push_back(defined.kind);
  std::ranges::sort(kinds, KindOrder());
  return kinds;
}

}  // namespace pinnace::controller_manager
