#pragma once

#include <absl/strings/string_view.h>

#include "libs/object/field_errors.h"
#include "libs/object/labels.h"
#include "pinnace/v1/meta.pb.h"

// The checks of metadata that hold wherever it stands: in an object, in a template or in a resource
// that a custom object embeds.
namespace pinnace {

// Whether a user's own finalizer must have a domain. It must on all kinds but Event, Lease,
// PodDisruptionBudget, CustomResourceDefinition and the custom ones.
enum class FinalizerDomain { kRequired, kOptional };

// Validates all of metadata but its name, generateName and namespace.
void ValidateMetadataContent(const v1::ObjectMeta& metadata, FinalizerDomain domain,
                             const FieldPath& path, FieldErrors& errors);
// Validates the timestamps in metadata. It also serves a template's metadata.
void ValidateMetadataTimes(const v1::ObjectMeta& metadata, const FieldPath& path,
                           FieldErrors& errors);

void ValidateLabels(const StringMap& labels, const FieldPath& path, FieldErrors& errors);
// Validates the keys of annotations, and that keys and values together take at most 256 KiB.
void ValidateAnnotations(const StringMap& annotations, const FieldPath& path, FieldErrors& errors);

// Accepts what would be a valid label key if it were in lower case.
absl::string_view CheckAnnotationKey(absl::string_view key);
// Accepts a label key that has a domain, or one of Kubernetes' own finalizers.
absl::string_view CheckFinalizer(absl::string_view name);

}  // namespace pinnace
