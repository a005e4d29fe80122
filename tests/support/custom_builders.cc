#include "tests/support/custom_builders.h"

#include <absl/strings/ascii.h>

#include "libs/object/custom_kinds.h"
#include "libs/object/well_known.h"
#include "tests/support/builders.h"

namespace pinnace::test {

const Kind& CustomKindNamed(const std::string& name, bool namespaced) {
  const std::string plural = absl::AsciiStrToLower(name) + "s";
  return InternCustomKind(
      {.name = name, .group = "example.com", .plural = plural, .namespaced = namespaced});
}

CustomResourceDefinition MakeDefinition(const Kind& kind,
                                        const std::vector<TestVersion>& versions) {
  CustomResourceDefinition definition;
  definition.mutable_metadata()->set_name(kind.QualifiedPlural());
  auto& spec = *definition.mutable_spec();
  spec.set_group(std::string(kind.group));
  spec.set_scope(kind.namespaced ? "Namespaced" : "Cluster");
  spec.mutable_names()->set_kind(std::string(kind.name));
  spec.mutable_names()->set_plural(std::string(kind.plural));
  for (const TestVersion& wanted : versions) {
    auto& version = *spec.add_versions();
    version.set_name(wanted.name);
    version.set_served(wanted.served);
    version.set_storage(spec.versions_size() == 1);
    auto& schema = *version.mutable_schema()->mutable_open_api_v3_schema();
    schema.set_type("object");
    schema.set_x_kubernetes_preserve_unknown_fields(true);
    if (wanted.replicas_path.empty()) continue;
    auto& scale = *version.mutable_subresources()->mutable_scale();
    scale.set_spec_replicas_path(wanted.replicas_path);
    scale.set_status_replicas_path(".status.replicas");
  }
  return definition;
}

ObjectPtr Established(CustomResourceDefinition definition) {
  definition.mutable_metadata()->set_uid(definition.metadata().name());
  MergeText("conditions { type: 'Established' status: 'True' }", *definition.mutable_status());
  return Object::From(definition);
}

v1::CustomObject MakeCustom(const Kind& kind, const std::string& name, absl::string_view more) {
  v1::CustomObject object;
  object.set_api_version(GroupVersion(kind.group, "v1"));
  object.set_kind(std::string(kind.name));
  object.set_plural(std::string(kind.plural));
  object.set_content("{}");
  object.mutable_metadata()->set_name(name);
  if (kind.namespaced) object.mutable_metadata()->set_namespace_(kDefaultNamespace);
  MergeText(more, object);
  return object;
}

}  // namespace pinnace::test
