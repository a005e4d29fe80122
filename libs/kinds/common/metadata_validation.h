#pragma once

#include <string>
#include <vector>

#include <absl/strings/string_view.h>

#include "libs/checks/checks.h"
#include "libs/checks/metadata_checks.h"
#include "libs/object/labels.h"
#include "pinnace/v1/meta.pb.h"

// Validation of what all kinds share: metadata, labels and label selectors.
namespace pinnace {

enum class Scope { kCluster, kNamespace };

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

void ValidateLabelSelector(const v1::LabelSelector& selector, const FieldPath& path,
                           FieldErrors& errors);

// Warns if a new object's name is not a DNS label. It is for kinds whose name ends up in the host
// names of pods.
void WarnIfNameIsNotDnsLabel(const v1::ObjectMeta& metadata, std::vector<std::string>& warnings);

}  // namespace pinnace
