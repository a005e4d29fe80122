#include "libs/kinds/common/metadata_validation.h"

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "libs/object/names.h"
#include "libs/object/well_known.h"

namespace pinnace {
namespace {

constexpr size_t kMaxAnnotationBytes = size_t{256} * 1024;
constexpr size_t kMaxManagerBytes = 128;
constexpr size_t kMaxSubresourceBytes = 256;

// Whether `api_version` has the form VERSION or GROUP/VERSION.
bool HasVersion(absl::string_view api_version) {
  return !api_version.empty() && api_version.back() != '/' && absl::c_count(api_version, '/') <= 1;
}

void ValidateOwners(const Repeated<v1::OwnerReference>& owners, const FieldPath& path,
                    FieldErrors& errors) {
  const v1::OwnerReference* controller = nullptr;
  for (const v1::OwnerReference& owner : owners) {
    if (!HasVersion(owner.api_version())) {
      errors.Invalid(path.Child("apiVersion"), owner.api_version(),
                     "must be the owner's apiVersion, such as apps/v1");
    }
    if (owner.kind().empty()) errors.Invalid(path.Child("kind"), "", "must be the owner's kind");
    if (owner.name().empty()) errors.Invalid(path.Child("name"), "", "must be the owner's name");
    if (owner.uid().empty()) errors.Invalid(path.Child("uid"), "", "must be the owner's uid");
    if (owner.api_version() == "v1" && owner.kind() == "Event") {
      errors.Invalid(path, owner.name(), "an Event cannot own anything");
    }
    if (!owner.controller()) continue;
    if (controller != nullptr) {
      errors.Invalid(path, owner.name(), "only one owner may have controller: true");
    }
    controller = &owner;
  }
}

void ValidateFinalizers(const Repeated<std::string>& finalizers, FinalizerDomain domain,
                        const FieldPath& path, FieldErrors& errors) {
  for (int i = 0; i < finalizers.size(); ++i) {
    ValidateText(finalizers[i], CheckLabelKey, path, errors);
    if (domain == FinalizerDomain::kRequired) {
      ValidateText(finalizers[i], CheckFinalizer, path.Index(i), errors);
    }
  }
  if (absl::c_linear_search(finalizers, kOrphanFinalizer) &&
      absl::c_linear_search(finalizers, kForegroundFinalizer)) {
    errors.Invalid(path, "orphan and foregroundDeletion contradict each other; keep one");
  }
}

void ValidateManagedFields(const Repeated<v1::ManagedFieldsEntry>& entries,
                           const FieldPath& list_path, FieldErrors& errors) {
  for (int i = 0; i < entries.size(); ++i) {
    const v1::ManagedFieldsEntry& entry = entries[i];
    const FieldPath path = list_path.Index(i);
    if (!IsOneOf(entry.operation(), {"Apply", "Update"})) {
      errors.Invalid(path.Child("operation"), entry.operation(), "must be Apply or Update");
    }
    if (!IsOneOf(entry.fields_type(), {"", "FieldsV1"})) {
      errors.Invalid(path.Child("fieldsType"), entry.fields_type(), "must be FieldsV1");
    }
    if (entry.manager().size() > kMaxManagerBytes) {
      errors.TooLong(path.Child("manager"), kMaxManagerBytes);
    }
    if (entry.subresource().size() > kMaxSubresourceBytes) {
      errors.TooLong(path.Child("subresource"), kMaxSubresourceBytes);
    }
  }
}

void ValidateSelectorRequirement(const v1::LabelSelectorRequirement& requirement,
                                 const FieldPath& path, FieldErrors& errors) {
  const FieldPath values = path.Child("values");
  const std::string& op = requirement.operator_();
  if (IsOneOf(op, {"In", "NotIn"})) {
    if (requirement.values().empty()) errors.Required(values, "In and NotIn need a value");
  } else if (IsOneOf(op, {"Exists", "DoesNotExist"})) {
    if (!requirement.values().empty()) {
      errors.Forbidden(values, "Exists and DoesNotExist take no values; use In or NotIn");
    }
  } else {
    errors.Invalid(path.Child("operator"), op, "must be In, NotIn, Exists or DoesNotExist");
  }
  ValidateText(requirement.key(), CheckLabelKey, path.Child("key"), errors);
  for (int i = 0; i < requirement.values_size(); ++i) {
    ValidateText(requirement.values(i), CheckLabelValue, values.Index(i), errors);
  }
}

}  // namespace

void ValidateMetadata(const v1::ObjectMeta& metadata, Scope scope, TextCheck check_name,
                      FieldErrors& errors, FinalizerDomain domain) {
  const FieldPath path("metadata");
  if (!metadata.generate_name().empty()) {
    ValidatePrefix(metadata.generate_name(), check_name, path.Child("generateName"), errors);
  }
  if (metadata.name().empty()) {
    errors.Required(path.Child("name"), "give a name or a generateName");
  } else {
    ValidateText(metadata.name(), check_name, path.Child("name"), errors);
  }
  if (scope == Scope::kNamespace) {
    ValidateRequiredText(metadata.namespace_(), CheckDnsLabel, path.Child("namespace"), errors);
  } else if (!metadata.namespace_().empty()) {
    errors.Forbidden(path.Child("namespace"), "objects of this kind are in no namespace");
  }
  ValidateNotNegative(metadata.generation(), path.Child("generation"), errors);
  ValidateLabels(metadata.labels(), path.Child("labels"), errors);
  ValidateAnnotations(metadata.annotations(), path.Child("annotations"), errors);
  ValidateOwners(metadata.owner_references(), path.Child("ownerReferences"), errors);
  ValidateFinalizers(metadata.finalizers(), domain, path.Child("finalizers"), errors);
  ValidateManagedFields(metadata.managed_fields(), path.Child("managedFields"), errors);
  ValidateMetadataTimes(metadata, path, errors);
}

void ValidateMetadataUpdate(const v1::ObjectMeta& metadata, const v1::ObjectMeta& old,
                            FieldErrors& errors) {
  const FieldPath path("metadata");
  if (old.has_deletion_timestamp()) {
    const NameSet before(old.finalizers().begin(), old.finalizers().end());
    const auto is_added = [&](const std::string& name) { return !before.contains(name); };
    if (absl::c_any_of(metadata.finalizers(), is_added)) {
      errors.Forbidden(path.Child("finalizers"),
                       "the object is being deleted, so finalizers can only be removed");
    }
  }
  ValidateUnchanged(metadata.name() == old.name(), path.Child("name"), errors);
  ValidateUnchanged(metadata.namespace_() == old.namespace_(), path.Child("namespace"), errors);
  ValidateUnchanged(metadata.uid().empty() || metadata.uid() == old.uid(), path.Child("uid"),
                    errors);
  if (metadata.has_deletion_timestamp() && !old.has_deletion_timestamp()) {
    errors.Invalid(path.Child("deletionTimestamp"), "field is immutable; only a delete sets it");
  }
  const bool same_grace =
      old.has_deletion_grace_period_seconds() &&
      metadata.deletion_grace_period_seconds() == old.deletion_grace_period_seconds();
  if (metadata.has_deletion_grace_period_seconds() && !same_grace) {
    errors.Invalid(path.Child("deletionGracePeriodSeconds"),
                   metadata.deletion_grace_period_seconds(),
                   "field is immutable; only a delete sets it");
  }
}

void ValidateMetadataTimes(const v1::ObjectMeta& metadata, const FieldPath& path,
                           FieldErrors& errors) {
  ValidateTime(metadata.creation_timestamp(), path.Child("creationTimestamp"), errors);
  ValidateTime(metadata.deletion_timestamp(), path.Child("deletionTimestamp"), errors);
  for (int i = 0; i < metadata.managed_fields_size(); ++i) {
    ValidateTime(metadata.managed_fields(i).time(),
                 path.Child("managedFields").Index(i).Child("time"), errors);
  }
}

void ValidateLabels(const StringMap& labels, const FieldPath& path, FieldErrors& errors) {
  for (const auto* label : SortedEntries(labels)) {
    ValidateText(label->first, CheckLabelKey, path, errors);
    ValidateText(label->second, CheckLabelValue, path, errors);
  }
}

void ValidateAnnotations(const StringMap& annotations, const FieldPath& path, FieldErrors& errors) {
  size_t bytes = 0;
  for (const auto* annotation : SortedEntries(annotations)) {
    ValidateText(annotation->first, CheckAnnotationKey, path, errors);
    bytes += annotation->first.size() + annotation->second.size();
  }
  if (bytes > kMaxAnnotationBytes) errors.TooLong(path, kMaxAnnotationBytes);
}

void ValidateLabelSelector(const v1::LabelSelector& selector, const FieldPath& path,
                           FieldErrors& errors) {
  ValidateLabels(selector.match_labels(), path.Child("matchLabels"), errors);
  for (int i = 0; i < selector.match_expressions_size(); ++i) {
    ValidateSelectorRequirement(selector.match_expressions(i),
                                path.Child("matchExpressions").Index(i), errors);
  }
}

absl::string_view CheckAnnotationKey(absl::string_view key) {
  if (CheckLabelKey(key).empty()) return {};
  return CheckLabelKey(absl::AsciiStrToLower(key));
}

absl::string_view CheckFinalizer(absl::string_view name) {
  if (const absl::string_view problem = CheckLabelKey(name); !problem.empty()) return problem;
  if (absl::StrContains(name, '/') ||
      IsOneOf(name, {kNamespaceFinalizer, kOrphanFinalizer, kForegroundFinalizer})) {
    return {};
  }
  return "a finalizer of your own needs a domain, as in example.com/clean-up";
}

void WarnIfNameIsNotDnsLabel(const v1::ObjectMeta& metadata, std::vector<std::string>& warnings) {
  if (!IsBeingCreated(metadata)) return;
  if (const absl::string_view problem = CheckDnsLabel(metadata.name()); !problem.empty()) {
    warnings.push_back(absl::StrCat(
        "metadata.name: pods take their host name from it, so a DNS label is safer: ", problem));
  }
}

}  // namespace pinnace
