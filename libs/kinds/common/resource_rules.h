#pragma once

#include <optional>
#include <string>

#include <absl/strings/string_view.h>

#include "libs/checks/checks.h"
#include "libs/views/resources.h"
#include "pinnace/v1/pod.pb.h"

// Requests, limits and capacities: their defaults and their validation.
namespace pinnace {

// Rounds each amount up to a whole number of thousandths.
void RoundResources(ResourceList& list);

// Fills in a pod's missing requests from its limits, for each container and for the whole pod. A
// template does not get these defaults.
void DefaultRequests(v1::PodSpec& spec);

// Validates an amount of the resource `name`: it must not be negative, and must be whole if the
// resource cannot be divided. Returns the amount, or nothing if the text is not a quantity.
std::optional<Quantity> ValidateAmount(absl::string_view name,
                                       const google::protobuf::StringValue& text,
                                       const FieldPath& path, FieldErrors& errors);
// Validates only that each amount in `list` is a quantity.
void ValidateQuantities(const ResourceList& list, const FieldPath& path, FieldErrors& errors);

// Validates a container's `resources`. `claims` are the names in the pod's resourceClaims.
void ValidateContainerResources(const v1::ResourceRequirements& resources, const NameSet& claims,
                                const FieldPath& path, FieldErrors& errors);
// Validates the resources and the overhead of the pod as a whole. `path` leads to the spec.
void ValidatePodResources(const v1::PodSpec& spec, const FieldPath& path, FieldErrors& errors);

}  // namespace pinnace
