#include "libs/kinds/apiextensions/selectable_fields.h"

#include <string>

#include <absl/status/status.h>
#include <absl/status/statusor.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "libs/base/text.h"
#include "libs/checks/checks.h"

namespace pinnace {
namespace {

using apiextensions::v1::JSONSchemaProps;

constexpr size_t kMaxSelectableFields = 8;

const JSONSchemaProps* FindSchemaOfMember(const JSONSchemaProps& object, absl::string_view name) {
  if (!object.properties().empty()) {
    const auto found = object.properties().find(std::string(name));
    return found == object.properties().end() ? nullptr : &found->second;
  }
  const auto& additional = object.additional_properties();
  return additional.has_schema() ? &additional.schema() : nullptr;
}

// Returns the schema of the field at a path such as ".spec.color".
absl::StatusOr<const JSONSchemaProps*> FollowSelectablePath(const JSONSchemaProps& root,
                                                            absl::string_view rest) {
  const JSONSchemaProps* schema = &root;
  while (!rest.empty()) {
    if (rest.front() == '[') return absl::InvalidArgumentError("array notation is not allowed");
    if (!absl::ConsumePrefix(&rest, ".") || rest.empty()) {
      return absl::InvalidArgumentError("each name must follow a dot, as in .spec.color");
    }
    // As in Kubernetes, a delimiter that stands where a name should is taken for a name.
    const size_t end = rest.find_first_of(".[]");
    const absl::string_view name = rest.substr(0, end == 0 ? 1 : end);
    rest.remove_prefix(name.size());
    schema = FindSchemaOfMember(*schema, name);
    if (schema == nullptr) return absl::InvalidArgumentError("does not refer to a valid field");
  }
  return schema;
}

}  // namespace

void ValidateSelectableFields(const apiextensions::v1::CustomResourceDefinitionVersion& version,
                              const FieldPath& path, FieldErrors& errors) {
  NameSet seen;
  for (int i = 0; i < version.selectable_fields_size(); ++i) {
    const std::string& text = version.selectable_fields(i).json_path();
    const FieldPath item = path.Index(i);
    const FieldPath text_path = item.Child("jsonPath");
    if (!ValidatePresent(text, text_path, errors)) continue;
    const absl::StatusOr<const JSONSchemaProps*> field =
        FollowSelectablePath(version.schema().open_api_v3_schema(), text);
    if (!field.ok()) {
      errors.Invalid(text_path, text,
                     absl::StrCat("is an invalid path: ", field.status().message()));
      continue;
    }
    if (text == ".metadata" || absl::StartsWith(text, ".metadata.")) {
      errors.Invalid(text_path, text, "must not point to fields in metadata");
    }
    if (!IsOneOf((*field)->type(), {"string", "boolean", "integer"})) {
      errors.Invalid(text_path, text, "must point to a field of type string, boolean or integer");
    }
    ValidateUnique(text, seen, text_path, errors);
  }
  if (seen.size() > kMaxSelectableFields) errors.TooMany(path, seen.size(), kMaxSelectableFields);
}

}  // namespace pinnace
