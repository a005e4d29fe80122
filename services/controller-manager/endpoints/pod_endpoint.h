#pragma once

#include <vector>

#include <absl/strings/string_view.h>

#include "libs/object/object.h"
#include "pinnace/v1/endpoint_slice.pb.h"
#include "pinnace/v1/service.pb.h"

// What one pod contributes to one Service. Nothing here parses a whole pod.
namespace pinnace::controller_manager {

// Its IPv4 address. Empty if it has none yet, or has ended: then it is no endpoint.
absl::string_view EndpointAddressOf(const Object& pod);

// Whether two versions of a pod are alike to every Service. Null stands for no pod.
bool AreAlikeAsEndpoints(const Object* before, const Object* after);

// `node` is the pod's, or null if there is no such Node.
v1::Endpoint EndpointOf(const Object& pod, const Object* node, const v1::Service& service);

// The number on the pod of each of the Service's ports, or 0 for a name that the pod lacks.
std::vector<int> TargetPortsOf(const Object& pod, const v1::ServiceSpec& service);

}  // namespace pinnace::controller_manager
