#include "libs/structural/values/extensions.h"

#include <string>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <boost/json.hpp>

#include "libs/checks/checks.h"
#include "libs/checks/metadata_checks.h"
#include "libs/codec/object_json.h"
#include "libs/object/names.h"
#include "libs/structural/values/correlation.h"
#include "pinnace/v1/meta.pb.h"

namespace pinnace {
namespace {

using BranchCheck = void (*)(const Json& value, const StructuralSchema& schema,
                             const FieldPath& path, FieldErrors& errors);

// Calls `check` for each object and list that has a schema, parents first.
void CheckBranches(const Json& value, const StructuralSchema& schema, const FieldPath& path,
                   BranchCheck check, FieldErrors& errors) {
  if (value.is_primitive() || errors.full()) return;
  check(value, schema, path, errors);
  if (const boost::json::object* members = value.if_object()) {
    for (const auto& member : *members) {
      if (member.value().is_primitive()) continue;
      const absl::string_view name = View(member.key());
      if (const StructuralSchema* property = schema.Find(name)) {
        CheckBranches(member.value(), *property, path.Child(name), check, errors);
      } else if (schema.additional_properties != nullptr) {
        CheckBranches(member.value(), *schema.additional_properties, path.Key(name), check, errors);
      }
    }
  } else if (schema.items != nullptr) {
    int index = 0;
    for (const Json& item : value.get_array()) {
      CheckBranches(item, *schema.items, path.Index(index), check, errors);
      ++index;
    }
  }
}

Json KeysOfItem(const Json& item, const StructuralSchema& list) {
  boost::json::object keys;
  for (const std::string& name : list.list_map_keys) {
    if (const Json* key = FindMember(item, name)) keys.emplace(name, *key);
  }
  return keys;
}

// A repeated item or key is reported once, where it first repeats.
void CheckListType(const Json& value, const StructuralSchema& schema, const FieldPath& path,
                   FieldErrors& errors) {
  if (schema.list_type == StructuralSchema::ListType::kAtomic || !value.is_array()) return;
  const boost::json::array& items = value.get_array();
  const bool is_map = schema.list_type == StructuralSchema::ListType::kMap;
  const auto size = static_cast<int>(items.size());
  for (int i = 0; is_map && i < size; ++i) {
    if (items[i].is_object() || items[i].is_null()) continue;
    errors.InvalidLiteral(path.Index(i), WriteJson(items[i]),
                          "must be an object for an array of list-type map");
    return;
  }
  if (size < 2) return;
  absl::flat_hash_map<std::string, int> occurrences;
  for (int i = 0; i < size; ++i) {
    if (is_map && items[i].is_null()) continue;
    int& count = occurrences[is_map ? KeyIdentityOf(items[i], schema) : IdentityOf(items[i])];
    ++count;
    if (count != 2) continue;
    const Json repeated = is_map ? KeysOfItem(items[i], schema) : items[i];
    errors.DuplicateLiteral(path.Index(i), WriteJson(repeated, kCanonicalJson));
  }
}

void CheckIfEmbedded(const Json& value, const StructuralSchema& schema, const FieldPath& path,
                     FieldErrors& errors) {
  if (schema.embedded_resource && value.is_object()) ValidateResourceMeta(value, path, errors);
}

// Returns the text of a resource's apiVersion or kind, or else reports it and returns nothing.
absl::string_view RequireTypeMeta(const Json& resource, absl::string_view name,
                                  const FieldPath& path, FieldErrors& errors) {
  const Json* value = FindMember(resource, name);
  if (value == nullptr) {
    errors.Required(path.Child(name));
  } else if (!value->is_string()) {
    errors.InvalidLiteral(path.Child(name), WriteJson(*value), "must be a string");
  } else if (value->get_string().empty()) {
    errors.Invalid(path.Child(name), "", "must not be empty");
  }
  return StringMember(resource, name);
}

void ValidateEmbeddedMetadata(const Json& value, const FieldPath& path, FieldErrors& errors) {
  v1::ObjectMeta metadata;
  if (const absl::Status status = FromJson(value, metadata); !status.ok()) {
    errors.InvalidLiteral(path, WriteJson(value), status.message());
    return;
  }
  if (!metadata.generate_name().empty()) {
    // A prefix may be "." or "..", as a name cannot.
    const bool is_dots = metadata.generate_name() == "." || metadata.generate_name() == "..";
    if (!is_dots) {
      ValidateText(metadata.generate_name(), CheckPathSegment, path.Child("generateName"), errors);
    }
  }
  if (!metadata.name().empty()) {
    ValidateText(metadata.name(), CheckPathSegment, path.Child("name"), errors);
  }
  if (!metadata.namespace_().empty()) {
    ValidateText(metadata.namespace_(), CheckDnsLabel, path.Child("namespace"), errors);
  }
  ValidateMetadataContent(metadata, FinalizerDomain::kOptional, path, errors);
}

}  // namespace

void ValidateListTypes(const Json& value, const StructuralSchema& schema, const FieldPath& path,
                       FieldErrors& errors) {
  CheckBranches(value, schema, path, CheckListType, errors);
}

void ValidateEmbeddedResources(const Json& value, const StructuralSchema& schema,
                               const FieldPath& path, FieldErrors& errors) {
  CheckBranches(value, schema, path, CheckIfEmbedded, errors);
}

void ValidateResourceMeta(const Json& resource, const FieldPath& path, FieldErrors& errors) {
  const absl::string_view api_version = RequireTypeMeta(resource, "apiVersion", path, errors);
  if (absl::c_count(api_version, '/') > 1) {
    errors.Invalid(path.Child("apiVersion"), api_version,
                   absl::StrCat("unexpected GroupVersion string: ", api_version));
  }
  const absl::string_view kind = RequireTypeMeta(resource, "kind", path, errors);
  const absl::string_view problem = CheckDns1035Label(absl::AsciiStrToLower(kind));
  if (!kind.empty() && !problem.empty()) {
    errors.Invalid(path.Child("kind"), kind,
                   absl::StrCat("may have mixed case, but should otherwise match: ", problem));
  }
  if (const Json* metadata = FindMember(resource, "metadata")) {
    ValidateEmbeddedMetadata(*metadata, path.Child("metadata"), errors);
  }
}

}  // namespace pinnace
