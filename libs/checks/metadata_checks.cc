#include "libs/checks/metadata_checks.h"

#include <cstddef>
#include <string>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include "libs/base/text.h"
#include "libs/checks/checks.h"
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

}  // namespace

void ValidateMetadataContent(const v1::ObjectMeta& metadata, FinalizerDomain domain,
                             const FieldPath& path, FieldErrors& errors) {
  ValidateNotNegative(metadata.generation(), path.Child("generation"), errors);
  ValidateLabels(metadata.labels(), path.Child("labels"), errors);
  ValidateAnnotations(metadata.annotations(), path.Child("annotations"), errors);
  ValidateOwners(metadata.owner_references(), path.Child("ownerReferences"), errors);
  ValidateFinalizers(metadata.finalizers(), domain, path.Child("finalizers"), errors);
  ValidateManagedFields(metadata.managed_fields(), path.Child("managedFields"), errors);
  ValidateMetadataTimes(metadata, path, errors);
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

}  // namespace pinnace
