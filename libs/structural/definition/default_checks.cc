#include "libs/structural/definition/default_checks.h"

#include <string>
#include <utility>

#include <absl/strings/str_cat.h>
#include <boost/json.hpp>

#include "libs/structural/prune.h"
#include "libs/structural/values/extensions.h"
#include "libs/structural/values/keywords.h"

namespace pinnace {
namespace {

// One step on the way from a resource into its apiVersion, kind or metadata.
struct MetaStep {
  const MetaStep* parent = nullptr;
  const std::string* member = nullptr;  // Null for an item of a list.
};

// Returns a valid resource, but for `value` at the end of `step`.
Json ResourceWith(Json value, const MetaStep* step) {
  for (; step != nullptr; step = step->parent) {
    Json outer;
    if (step->member != nullptr) {
      outer.emplace_object().emplace(*step->member, std::move(value));
    } else {
      outer.emplace_array().push_back(std::move(value));
    }
    value = std::move(outer);
  }
  value.get_object().emplace("apiVersion", "v1");
  value.get_object().emplace("kind", "Example");
  return value;
}

void CheckDefaultInMeta(const StructuralSchema& schema, const MetaStep& step, const FieldPath& path,
                        FieldErrors& errors) {
  const Json& value = *schema.default_value;
  FieldErrors spoiled;
  ValidateResourceMeta(ResourceWith(value, &step), FieldPath(""), spoiled);
  if (spoiled.empty()) {
    ValidateKeywords(value, nullptr, schema, path, errors);
    return;
  }
  const FieldError& first = spoiled.list().front();
  errors.InvalidLiteral(
      path, WriteJson(value),
      absl::StrCat("must result in valid metadata: ", first.field, ": ", first.message));
}

void CheckOrdinaryDefault(const StructuralSchema& schema, bool is_root, const FieldPath& path,
                          FieldErrors& errors) {
  const Json& value = *schema.default_value;
  Json pruned = value;
  FieldErrors found;
  if (PruneKeepingNulls(pruned, schema, is_root, path, found)) {
    errors.InvalidLiteral(path, WriteJson(value), "must not have unknown fields");
  }
  if (found.empty()) {
    if (is_root && value.is_object()) ValidateResourceMeta(value, path, found);
    ValidateEmbeddedResources(value, schema, path, found);
  }
  if (found.empty()) ValidateKeywords(value, nullptr, schema, path, found);
  for (const FieldError& error : found.list()) errors.Add(error);
}

// `step` is null unless the schema is in the apiVersion, kind or metadata of a resource.
void CheckDefaultsAt(const StructuralSchema& schema, bool is_root, const MetaStep* step,
                     const FieldPath& path, FieldErrors& errors) {
  if (schema.embedded_resource) step = nullptr;
  if (schema.default_value != nullptr) {
    if (step != nullptr) {
      CheckDefaultInMeta(schema, *step, path.Child("default"), errors);
    } else {
      CheckOrdinaryDefault(schema, is_root, path.Child("default"), errors);
    }
  }
  if (schema.items != nullptr) {
    const MetaStep item = {.parent = step};
    CheckDefaultsAt(*schema.items, /*is_root=*/false, step != nullptr ? &item : nullptr,
                    path.Child("items"), errors);
  }
  const bool is_resource = is_root || schema.embedded_resource;
  for (const auto& [name, property] : schema.properties) {
    const MetaStep member = {.parent = step, .member = &name};
    const bool is_in_meta = step != nullptr || (is_resource && IsResourceMeta(name));
    CheckDefaultsAt(property, /*is_root=*/false, is_in_meta ? &member : nullptr,
                    path.Child("properties").Key(name), errors);
  }
}

}  // namespace

void CheckSchemaDefaults(const StructuralSchema& root, const FieldPath& path, FieldErrors& errors) {
  CheckDefaultsAt(root, /*is_root=*/true, nullptr, path, errors);
}

}  // namespace pinnace
