#pragma once

#include <optional>
#include <string>

#include <absl/strings/string_view.h>

#include "libs/checks/checks.h"
#include "libs/views/resources.h"
#include "pinnace/v1/pod.pb.h"

// Requests, limits and capacities: their defaults, their validation, and the class of service that
// follows from them.
namespace pinnace {

// Rounds each amount up to a whole number of thousandths.
void RoundResources(ResourceList& list);

// A pod's missing requests follow from its limits, for each container and for the whole pod. A
// template's do not.
void DefaultRequests(v1::PodSpec& spec);

// An amount of the resource `name`: not negative, and whole if the resource is counted. Gives
// nothing if the text is no quantity.
std::optional<Quantity> ValidateAmount(absl::string_view name,
                                       const google::protobuf::StringValue& text,
                                       const FieldPath& path, FieldErrors& errors);
// Only that each amount is a quantity.
void ValidateQuantities(const ResourceList& list, const FieldPath& path, FieldErrors& errors);

// `claims` are the names in the pod's resourceClaims.
void ValidateContainerResources(const v1::ResourceRequirements& resources, const NameSet& claims,
                                const FieldPath& path, FieldErrors& errors);
// The resources and the overhead of the pod as a whole. `path` leads to the spec.
void ValidatePodResources(const v1::PodSpec& spec, const FieldPath& path, FieldErrors& errors);

}  // namespace pinnace
