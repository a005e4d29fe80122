#include "libs/structural/rules/resource_fields.h"

#include <utility>

namespace pinnace {
namespace {

const StructuralSchema* MakeResourceFields() {
  StructuralSchema metadata = {.type = SchemaType::kObject};
  metadata.properties.push_back({"generateName", {.type = SchemaType::kString}});
  metadata.properties.push_back({"name", {.type = SchemaType::kString}});
  auto* resource = new StructuralSchema{.type = SchemaType::kObject};
  resource->properties.push_back({"apiVersion", {.type = SchemaType::kString}});
  resource->properties.push_back({"kind", {.type = SchemaType::kString}});
  resource->properties.push_back({"metadata", std::move(metadata)});
  return resource;
}

bool DeclaresAllOf(const StructuralSchema& schema, const StructuralSchema& wanted) {
  for (const SchemaProperty& property : wanted.properties) {
    const StructuralSchema* declared = schema.Find(property.name);
    if (declared == nullptr || !DeclaresAllOf(*declared, property.schema)) return false;
  }
  return schema.type == wanted.type;
}

}  // namespace

const StructuralSchema& ResourceFields() {
  static const StructuralSchema* const fields = MakeResourceFields();
  return *fields;
}

bool NeedsResourceFields(const StructuralSchema& resource) {
  return !DeclaresAllOf(resource, ResourceFields());
}

}  // namespace pinnace
