#pragma once

#include <string>

#include <absl/strings/string_view.h>

#include "libs/object/object.h"
#include "pinnace/apiextensions/v1/custom_resource_definition.pb.h"

// Reads of a CustomResourceDefinition that leave its schemas alone. The schemas may take a
// megabyte, and the rest takes a few hundred bytes.
namespace pinnace {

using apiextensions::v1::CustomResourceDefinition;

// Holds a deleted definition until its objects are gone.
inline constexpr char kCleanupFinalizer[] = "customresourcecleanup.apiextensions.k8s.io";

// Whether the definition has been deleted, and its objects are not yet gone.
inline bool AwaitsCleanup(const Object& definition) {
  return definition.terminating() && definition.HasFinalizer(kCleanupFinalizer);
}

// Returns a serialised definition without its schemas, and without the two parts of its metadata
// that may repeat them: managedFields and kubectl's record of the last apply.
std::string WithoutSchemas(absl::string_view definition);
// Returns WithoutSchemas(), parsed.
CustomResourceDefinition ParseWithoutSchemas(absl::string_view definition);

// Returns the serialised JSONSchemaProps of one version, which is empty if there is none.
absl::string_view SchemaBytesOf(const Object& definition, absl::string_view version);

// Whether the definition's condition `type`, such as "Established", is True.
bool HasTrueCondition(const CustomResourceDefinition& definition, absl::string_view type);

// Returns the kind that a definition describes. Returns null if the definition is not named after
// its plural and group, or if a built-in kind has both and so is served in its place.
const Kind* KindDescribedBy(const CustomResourceDefinition& definition);
// Like KindDescribedBy(), but also returns null until the definition is established.
const Kind* KindEstablishedBy(const CustomResourceDefinition& definition);

}  // namespace pinnace
