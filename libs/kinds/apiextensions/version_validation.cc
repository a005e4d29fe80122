#include "libs/kinds/apiextensions/version_validation.h"

#include <re2/re2.h>

#include <string>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "libs/base/text.h"
#include "libs/checks/checks.h"
#include "libs/kinds/apiextensions/schema_nodes.h"
#include "libs/kinds/apiextensions/selectable_fields.h"
#include "libs/object/encode.h"
#include "libs/object/names.h"
#include "libs/object/wire.h"
#include "libs/structural/check.h"

namespace pinnace {
namespace {

using DefinitionSpec = apiextensions::v1::CustomResourceDefinitionSpec;
using DefinedVersion = apiextensions::v1::CustomResourceDefinitionVersion;

constexpr size_t kMaxDeprecationWarningBytes = 256;

// Each of these returns one part of a version as bytes, which are equal if the parts are.
std::string SchemaBytes(const DefinedVersion& version) { return Encode(version.schema()); }

std::string SubresourcesBytes(const DefinedVersion& version) {
  return absl::StrCat(version.has_subresources() ? "+" : "", Encode(version.subresources()));
}

template <typename Item>
std::string ListBytes(const Repeated<Item>& items) {
  std::string bytes;
  for (const Item& item : items) wire::AppendBytes(bytes, /*number=*/1, Encode(item));
  return bytes;
}

std::string ColumnsBytes(const DefinedVersion& version) {
  return ListBytes(version.additional_printer_columns());
}

std::string SelectableFieldsBytes(const DefinedVersion& version) {
  return ListBytes(version.selectable_fields());
}

// Whether all versions have the same value for a part.
bool IsShared(const DefinitionSpec& spec, std::string (*part)(const DefinedVersion&)) {
  if (spec.versions_size() < 2) return true;
  const std::string first = part(spec.versions(0));
  for (int i = 1; i < spec.versions_size(); ++i) {
    if (part(spec.versions(i)) != first) return false;
  }
  return true;
}

// Calls `validate(version, path)` for each version. If the part is `shared`, it is called for the
// first alone, with the path of the spec.
template <typename Validate>
void ForEachOwner(const DefinitionSpec& spec, bool shared, const Validate& validate) {
  if (shared && !spec.versions().empty()) {
    validate(spec.versions(0), FieldPath("spec"));
    return;
  }
  const FieldPath versions("spec.versions");
  for (int i = 0; i < spec.versions_size(); ++i) validate(spec.versions(i), versions.Index(i));
}

bool IsPrintableText(const std::string& text) {
  if (absl::c_all_of(text, absl::ascii_isprint)) return true;
  static const auto* const printable = new RE2(R"([\pL\pM\pN\pP\pS ]*)");
  return RE2::FullMatch(text, *printable);
}

absl::string_view CheckDeprecationWarning(const DefinedVersion& version) {
  const std::string& warning = version.deprecation_warning();
  if (!version.has_deprecation_warning()) return {};
  if (!version.deprecated()) return "can only be set for deprecated versions";
  if (warning.empty()) return "must not be an empty string";
  if (warning.size() > kMaxDeprecationWarningBytes) return "must be <= 256 characters long";
  if (!IsPrintableText(warning)) return "must only contain printable UTF-8 characters";
  return {};
}

void ValidateVersion(const DefinedVersion& version, const FieldPath& path, FieldErrors& errors) {
  ValidateText(version.name(), CheckDns1035Label, path.Child("name"), errors);
  if (const absl::string_view problem = CheckDeprecationWarning(version); !problem.empty()) {
    errors.Invalid(path.Child("deprecationWarning"), version.deprecation_warning(), problem);
  }
  if (!version.schema().has_open_api_v3_schema()) {
    errors.Required(path.Child("schema").Child("openAPIV3Schema"), "schemas are required");
  }
}

void ValidateVersionList(const DefinitionSpec& spec, FieldErrors& errors) {
  const FieldPath path("spec.versions");
  NameSet names;
  for (int i = 0; i < spec.versions_size(); ++i) {
    ValidateVersion(spec.versions(i), path.Index(i), errors);
    names.insert(spec.versions(i).name());
  }
  if (std::cmp_less(names.size(), spec.versions_size())) {
    errors.Invalid(path, "must contain unique version names");
  }
  const auto is_storage = [](const DefinedVersion& version) { return version.storage(); };
  if (absl::c_count_if(spec.versions(), is_storage) != 1) {
    errors.Invalid(path, "must have exactly one version marked as storage version");
  }
  // The older form repeats the first version's name.
  if (!spec.versions().empty() && !spec.versions(0).name().empty()) {
    ValidateText(spec.versions(0).name(), CheckDns1035Label, FieldPath("spec.version"), errors);
  }
}

// Validates a path of the scale subresource, which must lie below one of `roots`.
void ValidateScalePath(const std::string& text, Choices roots, const FieldPath& path,
                       FieldErrors& errors) {
  if (!ValidatePresent(text, path, errors)) return;
  for (const absl::string_view root : roots) {
    if (absl::StartsWith(text, absl::StrCat(root, "."))) return;
  }
  errors.Invalid(path, text, "should be a json path under " + absl::StrJoin(roots, " or "));
}

void ValidateScalePaths(const apiextensions::v1::CustomResourceSubresourceScale& scale,
                        const FieldPath& path, FieldErrors& errors) {
  ValidateScalePath(scale.spec_replicas_path(), {".spec"}, path.Child("specReplicasPath"), errors);
  ValidateScalePath(scale.status_replicas_path(), {".status"}, path.Child("statusReplicasPath"),
                    errors);
  if (!scale.label_selector_path().empty()) {
    ValidateScalePath(scale.label_selector_path(), {".spec", ".status"},
                      path.Child("labelSelectorPath"), errors);
  }
}

// Kubernetes reports a column's unknown type or format as Invalid, and not as NotSupported.
void ValidateColumnChoice(const std::string& text, Choices choices, const FieldPath& path,
                          FieldErrors& errors) {
  if (text.empty() || IsOneOf(text, choices)) return;
  errors.Invalid(path, text, "must be one of " + absl::StrJoin(choices, ","));
}

void ValidateColumn(const apiextensions::v1::CustomResourceColumnDefinition& column,
                    const FieldPath& path, FieldErrors& errors) {
  ValidatePresent(column.name(), path.Child("name"), errors);
  ValidatePresent(column.type(), path.Child("type"), errors);
  ValidateColumnChoice(column.type(), {"boolean", "date", "integer", "number", "string"},
                       path.Child("type"), errors);
  ValidateColumnChoice(
      column.format(),
      {"byte", "date", "date-time", "double", "float", "int32", "int64", "password"},
      path.Child("format"), errors);
  // Kubernetes accepts a path that cannot be parsed, so long as it starts with a dot.
  const FieldPath json_path = path.Child("JSONPath");
  if (ValidatePresent(column.json_path(), json_path, errors) && column.json_path().front() != '.') {
    errors.Invalid(json_path, column.json_path(), "must be a simple json path starting with .");
  }
}

bool HasSelectableFields(const DefinedVersion& version) {
  return !version.selectable_fields().empty();
}

// Kubernetes looks for the schema beside the selectable fields, and so refuses them unless both or
// neither are shared.
void ValidateSelectableFieldsOfVersions(const DefinitionSpec& spec, FieldErrors& errors) {
  if (absl::c_none_of(spec.versions(), HasSelectableFields)) return;
  const bool shared = IsShared(spec, SelectableFieldsBytes);
  const bool is_beside_schema = shared == IsShared(spec, SchemaBytes);
  ForEachOwner(spec, shared, [&](const DefinedVersion& version, const FieldPath& owner) {
    if (!HasSelectableFields(version)) return;
    const FieldPath path = owner.Child("selectableFields");
    if (!version.schema().has_open_api_v3_schema()) {
      errors.Invalid(path, "may only be set when the version has a schema");
    } else if (!is_beside_schema) {
      errors.Invalid(path, "must be the same in all versions if, and only if, their schemas are");
    } else {
      ValidateSelectableFields(version, path, errors);
    }
  });
}

bool HasStatusSubresource(const DefinedVersion& version) {
  return version.subresources().has_status();
}

// Returns whether the schema of `version` passed.
bool ValidateVersionSchema(const DefinedVersion& version, const SchemaCheckOptions& options,
                           const FieldPath& path, FieldErrors& errors) {
  if (!version.schema().has_open_api_v3_schema()) return false;
  const apiextensions::v1::JSONSchemaProps& schema = version.schema().open_api_v3_schema();
  const FieldPath root = path.Child("openAPIV3Schema");
  if (!ValidateSchemaIsJson(schema, root, errors)) return false;
  const size_t errors_before = errors.list().size();
  CheckDefinitionSchema(schema, options, root, errors);
  return errors.list().size() == errors_before;
}

}  // namespace

void ValidateVersions(const DefinitionSpec& spec, FieldErrors& errors) {
  ValidateVersionList(spec, errors);
  ForEachOwner(spec, IsShared(spec, SubresourcesBytes),
               [&errors](const DefinedVersion& version, const FieldPath& owner) {
                 if (!version.subresources().has_scale()) return;
                 ValidateScalePaths(version.subresources().scale(),
                                    owner.Child("subresources.scale"), errors);
               });
  ForEachOwner(spec, IsShared(spec, ColumnsBytes),
               [&errors](const DefinedVersion& version, const FieldPath& owner) {
                 const FieldPath path = owner.Child("additionalPrinterColumns");
                 for (int i = 0; i < version.additional_printer_columns_size(); ++i) {
                   ValidateColumn(version.additional_printer_columns(i), path.Index(i), errors);
                 }
               });
  ValidateSelectableFieldsOfVersions(spec, errors);
}

void ValidateVersionSchemas(const DefinitionSpec& spec, const DefinitionSpec* old,
                            FieldErrors& errors) {
  // The schemas that have passed, each with whether it had the status subresource.
  absl::flat_hash_set<std::pair<std::string, bool>> passed;
  if (old != nullptr) {
    for (const DefinedVersion& version : old->versions()) {
      passed.emplace(SchemaBytes(version), HasStatusSubresource(version));
    }
  }
  const bool shared = IsShared(spec, SchemaBytes);
  ForEachOwner(spec, shared, [&](const DefinedVersion& version, const FieldPath& owner) {
    if (errors.full()) return;
    const bool has_status = shared ? absl::c_any_of(spec.versions(), HasStatusSubresource)
                                   : HasStatusSubresource(version);
    std::pair<std::string, bool> key(SchemaBytes(version), has_status);
    if (passed.contains(key)) return;
    const FieldPath path = owner.Child(shared ? "validation" : "schema");
    if (ValidateVersionSchema(version, {.status_subresource = has_status}, path, errors)) {
      passed.insert(std::move(key));
    }
  });
}

}  // namespace pinnace
