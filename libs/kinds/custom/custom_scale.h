#pragma once

#include <optional>

#include <absl/status/status.h>

#include "libs/catalog/kind_version.h"
#include "libs/text/json.h"
#include "pinnace/apiextensions/v1/custom_resource_definition.pb.h"
#include "pinnace/v1/subresources.pb.h"

// The scale subresource of a custom kind, whose definition says where the counts are.
namespace pinnace {

// Returns the paths of a version's scale subresource, or nothing if it has none.
std::optional<ScalePaths> ScalePathsOf(
    const apiextensions::v1::CustomResourceDefinitionVersion& version);

// Returns the row of `scale` for a version with these paths.
SubresourceRow CustomScaleSubresource(const ScalePaths& paths);

// Sets the spec and the status of `scale` from a custom object. A count that the object lacks is 0.
// Returns whether the object has the wanted number of replicas.
bool ReadCustomScale(const ScalePaths& paths, const Object& object, v1::Scale& scale);

// Each of these checks that what a Scale would show of `object` is absent or of the right type.
void ValidateScaleSpec(const ScalePaths& paths, const Json& object, FieldErrors& errors);
void ValidateScaleStatus(const ScalePaths& paths, const Json& object, FieldErrors& errors);

}  // namespace pinnace
