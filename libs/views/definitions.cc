#include "libs/views/definitions.h"

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/object/custom_kinds.h"
#include "libs/object/kind_set.h"
#include "libs/object/wire.h"

namespace pinnace {
namespace {

using DefinitionVersion = apiextensions::v1::CustomResourceDefinitionVersion;

constexpr int kVersionsField =
    apiextensions::v1::CustomResourceDefinitionSpec::kVersionsFieldNumber;

std::string SpecWithoutSchemas(absl::string_view spec) {
  std::string kept;
  wire::Reader reader(spec);
  for (wire::Field field; reader.Next(field);) {
    if (field.number == kVersionsField) {
      wire::AppendBytes(kept, kVersionsField,
                        wire::Without(field.bytes, {DefinitionVersion::kSchemaFieldNumber}));
    } else {
      kept.append(field.whole.data(), field.whole.size());
    }
  }
  return kept;
}

std::string MetadataWithoutSchemas(absl::string_view metadata) {
  constexpr int kMapKeyField = 1;
  std::string kept;
  wire::Reader reader(metadata);
  for (wire::Field field; reader.Next(field);) {
    const bool is_last_applied = field.number == v1::ObjectMeta::kAnnotationsFieldNumber &&
                                 wire::Bytes(field.bytes, {kMapKeyField}) ==
                                     "kubectl.kubernetes.io/last-applied-configuration";
    if (is_last_applied || field.number == v1::ObjectMeta::kManagedFieldsFieldNumber) continue;
    kept.append(field.whole.data(), field.whole.size());
  }
  return kept;
}

}  // namespace

std::string WithoutSchemas(absl::string_view definition) {
  std::string kept;
  wire::AppendBytes(kept, kMetadataField,
                    MetadataWithoutSchemas(wire::Bytes(definition, {kMetadataField})));
  wire::AppendBytes(kept, kSpecField, SpecWithoutSchemas(wire::Bytes(definition, {kSpecField})));
  wire::AppendBytes(kept, kStatusField, wire::Bytes(definition, {kStatusField}));
  return kept;
}

CustomResourceDefinition ParseWithoutSchemas(absl::string_view definition) {
  return Object::Parsed<CustomResourceDefinition>(WithoutSchemas(definition));
}

absl::string_view SchemaBytesOf(const Object& definition, absl::string_view version) {
  constexpr int kOpenApiField =
      apiextensions::v1::CustomResourceValidation::kOpenApiV3SchemaFieldNumber;
  wire::Reader reader(definition.spec_bytes());
  for (wire::Field field; reader.Next(field);) {
    if (field.number != kVersionsField) continue;
    if (wire::Bytes(field.bytes, {DefinitionVersion::kNameFieldNumber}) != version) continue;
    return wire::Bytes(field.bytes, {DefinitionVersion::kSchemaFieldNumber, kOpenApiField});
  }
  return {};
}

bool HasTrueCondition(const CustomResourceDefinition& definition, absl::string_view type) {
  return absl::c_any_of(definition.status().conditions(), [&](const auto& condition) {
    return condition.type() == type && condition.status() == "True";
  });
}

const Kind* KindDescribedBy(const CustomResourceDefinition& definition) {
  const std::string& name = definition.metadata().name();
  const auto& spec = definition.spec();
  if (name != absl::StrCat(spec.names().plural(), ".", spec.group())) return nullptr;
  if (BuiltInKinds().FindByQualifiedPlural(name) != nullptr) return nullptr;
  return &InternCustomKind({.name = spec.names().kind(),
                            .group = spec.group(),
                            .plural = spec.names().plural(),
                            .namespaced = spec.scope() == "Namespaced"});
}

const Kind* KindEstablishedBy(const CustomResourceDefinition& definition) {
  return HasTrueCondition(definition, "Established") ? KindDescribedBy(definition) : nullptr;
}

}  // namespace pinnace
