#pragma once

#include <string>
#include <vector>

#include <absl/strings/string_view.h>

#include "libs/checks/checks.h"
#include "libs/object/labels.h"
#include "pinnace/v1/meta.pb.h"

// Validation of what all kinds share: metadata, labels and label selectors.
namespace pinnace {

enum class Scope { kCluster, kNamespace };

// Whether a user's own finalizer must have a domain. It must on all kinds but Event, Lease and
// PodDisruptionBudget.
enum class FinalizerDomain { kRequired, kOptional };

// Whether the object is being created, and not updated.
inline bool IsBeingCreated(const v1::ObjectMeta& metadata) {
  return metadata.resource_version().empty();
}

// Validates an object's own metadata. The object's name must pass `check_name`.
void ValidateMetadata(const v1::ObjectMeta& metadata, Scope scope, TextCheck check_name,
                      FieldErrors& errors, FinalizerDomain domain = FinalizerDomain::kRequired);
// Refuses a change of identity, and a new finalizer on an object that is being deleted.
void ValidateMetadataUpdate(const v1::ObjectMeta& metadata, const v1::ObjectMeta& old,
                            FieldErrors& errors);
// Validates the timestamps in metadata. It also serves a template's metadata, which
// ValidateMetadata() does not see.
void ValidateMetadataTimes(const v1::ObjectMeta& metadata, const FieldPath& path,
                           FieldErrors& errors);

void ValidateLabels(const StringMap& labels, const FieldPath& path, FieldErrors& errors);
// Validates the keys of annotations, and that keys and values together take at most 256 KiB.
void ValidateAnnotations(const StringMap& annotations, const FieldPath& path, FieldErrors& errors);
void ValidateLabelSelector(const v1::LabelSelector& selector, const FieldPath& path,
                           FieldErrors& errors);

// Accepts what would be a valid label key if it were in lower case.
absl::string_view CheckAnnotationKey(absl::string_view key);
// Accepts a label key that has a domain, or one of Kubernetes' own finalizers.
absl::string_view CheckFinalizer(absl::string_view name);

// Warns if a new object's name is not a DNS label. It is for kinds whose name ends up in the host
// names of pods.
void WarnIfNameIsNotDnsLabel(const v1::ObjectMeta& metadata, std::vector<std::string>& warnings);

}  // namespace pinnace
