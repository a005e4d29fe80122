#include "libs/kinds/manifests/defined_kind.h"

#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>

#include "libs/kinds/built_in.h"
#include "libs/kinds/custom/serve_definition.h"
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

// An api-server would store a second definition of a kind, but never establish it.
void CheckKindNameIsFree(const CustomResourceDefinition& definition, const Catalog& catalog,
                         FieldErrors& errors) {
  const std::string& name = definition.spec().names().kind();
  for (const SharedCustomKind& other : catalog.custom_kinds()) {
    if (other->kind.group != definition.spec().group() || other->kind.name != name) continue;
    if (other->definition->name() == definition.metadata().name()) continue;
    errors.Invalid(FieldPath("spec.names.kind"), name,
                   absl::StrCat("is already in use by ", other->definition->name()));
  }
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
  if (errors.empty()) CheckKindNameIsFree(created, catalog, errors);
  std::vector<std::string> lines;
  for (const FieldError& cause : errors.list()) lines.push_back(definition.ExplainCause(cause));
  if (!lines.empty()) return JoinErrors(lines);
  if (SharedCustomKind custom = ServeDefinition(std::move(object))) catalog.Put(std::move(custom));
  return absl::OkStatus();
}

}  // namespace pinnace
