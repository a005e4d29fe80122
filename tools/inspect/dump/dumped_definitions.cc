#include "tools/inspect/dump/dumped_definitions.h"

#include <string>

#include <absl/algorithm/container.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "libs/object/conditions.h"
#include "libs/object/well_known.h"

namespace pinnace::inspect {
namespace {

bool DescribesAKind(const CustomResourceDefinition& definition) {
  const auto& spec = definition.spec();
  const auto is_stored = [](const auto& version) { return version.storage(); };
  return definition.metadata().name() == absl::StrCat(spec.names().plural(), ".", spec.group()) &&
         !spec.names().plural().empty() && !spec.names().kind().empty() &&
         absl::StrContains(spec.group(), '.') && !absl::StrContains(spec.group(), '/') &&
         IsOneOf(spec.scope(), {"Namespaced", "Cluster"}) &&
         absl::c_count_if(spec.versions(), is_stored) == 1;
}

}  // namespace

bool EstablishDumped(CustomResourceDefinition& definition) {
  if (!DescribesAKind(definition)) return false;
  auto& status = *definition.mutable_status();
  if (!status.conditions().empty()) return true;
  *status.mutable_accepted_names() = definition.spec().names();
  for (const char* type : {"NamesAccepted", "Established"}) {
    SetCondition(*status.mutable_conditions(), {.type = type, .status = kTrue}, absl::UnixEpoch());
  }
  return true;
}

ObjectPtr CompleteDumped(v1::CustomObject object, const Catalog& catalog) {
  const KindVersion* served = catalog.FindByName(object.api_version(), object.kind());
  v1::ObjectMeta& metadata = *object.mutable_metadata();
  if (served == nullptr || !served->kind.custom() || metadata.name().empty()) return nullptr;
  object.set_plural(std::string(served->kind.plural));
  if (!served->kind.namespaced) {
    metadata.clear_namespace_();
  } else if (metadata.namespace_().empty()) {
    metadata.set_namespace_(kDefaultNamespace);
  }
  served->rules.SetDefaults(object);
  return Object::From(object);
}

}  // namespace pinnace::inspect
