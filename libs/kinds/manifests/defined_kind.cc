#include "libs/kinds/manifests/defined_kind.h"

#include <string>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_set.h>

#include "libs/kinds/apiextensions/conditions.h"
#include "libs/kinds/built_in.h"
#include "libs/kinds/custom/serve_definition.h"
#include "libs/object/conditions.h"
#include "libs/object/encode.h"
#include "libs/object/errors.h"
#include "libs/views/definitions.h"

namespace pinnace {
namespace {

CustomResourceDefinition AsNewlyCreated(const Manifest& manifest, const KindRules& rules) {
  auto definition = static_cast<const CustomResourceDefinition&>(*manifest.message);
  definition.mutable_metadata()->clear_namespace_();
  definition.mutable_metadata()->clear_resource_version();
  definition.clear_status();
  Normalize(definition);
  rules.SetDefaults(definition);
  rules.PrepareForCreate(definition);
  return definition;
}

// The names of the kinds that a catalog has in one API group.
class NamesInCatalog final : public TakenNames {
 public:
  NamesInCatalog(const Catalog& catalog, absl::string_view group) {
    for (const SharedCustomKind& custom : catalog.custom_kinds()) {
      if (custom->kind.group != group) continue;
      const KindVersion& served = *custom->storage_version;
      resources_.insert({std::string(custom->kind.plural), served.singular});
      resources_.insert(served.short_names.begin(), served.short_names.end());
      kinds_.insert({std::string(custom->kind.name), served.list_kind});
    }
  }

  bool HasResourceName(absl::string_view name) const override { return resources_.contains(name); }
  bool HasKindName(absl::string_view name) const override { return kinds_.contains(name); }

 private:
  absl::flat_hash_set<std::string> resources_;
  absl::flat_hash_set<std::string> kinds_;
};

// An api-server would store a new definition whose names are taken, but never establish it.
void CheckNamesAreFree(const Object& definition, const Catalog& catalog, FieldErrors& errors) {
  CustomResourceDefinition settled = ParseWithoutSchemas(definition.bytes());
  SettleStatus(NamesInCatalog(catalog, settled.spec().group()), absl::UnixEpoch(), settled);
  const auto* accepted = FindCondition(settled.status().conditions(), kNamesAcceptedCondition);
  if (accepted->status() != "True") errors.Invalid(FieldPath("spec.names"), accepted->message());
}

}  // namespace

absl::Status AddDefinedKind(const Manifest& definition, Catalog& catalog) {
  const KindRules& rules = BuiltInRulesOf(kinds::kCustomResourceDefinition);
  const CustomResourceDefinition created = AsNewlyCreated(definition, rules);
  ObjectPtr object = Object::From(created);
  const CustomKind* known = catalog.FindCustom(object->name());
  if (known != nullptr && known->definition->spec_bytes() == object->spec_bytes()) {
    return absl::OkStatus();
  }

  FieldErrors errors;
  rules.Validate(created, errors);
  if (errors.empty() && known == nullptr) CheckNamesAreFree(*object, catalog, errors);
  std::vector<std::string> lines;
  for (const FieldError& cause : errors.list()) lines.push_back(definition.ExplainCause(cause));
  if (!lines.empty()) return JoinErrors(lines);
  if (SharedCustomKind custom = ServeDefinition(std::move(object))) catalog.Put(std::move(custom));
  return absl::OkStatus();
}

}  // namespace pinnace
