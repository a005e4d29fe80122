#pragma once

#include <string>
#include <vector>

#include <absl/strings/string_view.h>

#include "libs/checks/checks.h"
#include "libs/object/labels.h"
#include "pinnace/v1/meta.pb.h"

// What all kinds share: metadata, labels and label selectors.
namespace pinnace {

enum class Scope { kCluster, kNamespace };

// Whether a finalizer of a user's own needs a domain. It does on all kinds but Event, Lease and
// PodDisruptionBudget.
enum class FinalizerDomain { kRequired, kOptional };

// Whether the object is being created, and not updated.
inline bool IsNew(const v1::ObjectMeta& metadata) { return metadata.resource_version().empty(); }

// An object's own metadata, whose name must follow `name_grammar`.
void ValidateMetadata(const v1::ObjectMeta& metadata, Scope scope, Grammar name_grammar,
                      FieldErrors& errors, FinalizerDomain domain = FinalizerDomain::kRequired);
// Refuses a change of identity, and a new finalizer on an object that is being deleted.
void ValidateMetadataUpdate(const v1::ObjectMeta& metadata, const v1::ObjectMeta& old,
                            FieldErrors& errors);
// For the metadata of a template too, which is otherwise checked only in part.
void ValidateMetadataTimes(const v1::ObjectMeta& metadata, const FieldPath& path,
                           FieldErrors& errors);

void ValidateLabels(const StringMap& labels, const FieldPath& path, FieldErrors& errors);
// Keys and values together may take 256 KiB.
void ValidateAnnotations(const StringMap& annotations, const FieldPath& path, FieldErrors& errors);
void ValidateLabelSelector(const v1::LabelSelector& selector, const FieldPath& path,
                           FieldErrors& errors);

// A label key, but in any case.
absl::string_view CheckAnnotationKey(absl::string_view key);
// A label key with a domain, or one of Kubernetes' own finalizers.
absl::string_view CheckFinalizer(absl::string_view name);

// For kinds whose name ends up in the host names of pods. It warns only of a new object.
void WarnOfUnfitHostName(const v1::ObjectMeta& metadata, std::vector<std::string>& warnings);

}  // namespace pinnace
