#pragma once

#include <vector>

#include <absl/strings/string_view.h>

#include "libs/object/object.h"
#include "pinnace/v1/endpoint_slice.pb.h"
#include "pinnace/v1/service.pb.h"

// What one pod contributes to one Service. Nothing here parses a whole pod.
namespace pinnace::controller_manager {

// Returns the pod's IPv4 address. That is empty if the pod has none yet or has ended, and such a
// pod is not an endpoint.
absl::string_view EndpointAddressOf(const Object& pod);

// Returns whether a change of a pod makes no difference to any Service. Null stands for no pod.
bool AreAlikeAsEndpoints(const Object* before, const Object* after);

// Returns the pod's endpoint. `node` is the pod's Node, or null if there is no such Node.
v1::Endpoint EndpointOf(const Object& pod, const Object* node, const v1::Service& service);

// Returns the pod's port number for each of the Service's ports, in their order. The number is 0
// for a named target port that the pod lacks.
std::vector<int> TargetPortsOf(const Object& pod, const v1::ServiceSpec& service);

}  // namespace pinnace::controller_manager
