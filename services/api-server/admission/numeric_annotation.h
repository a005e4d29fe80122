#pragma once

#include "services/api-server/registry/kind_policy.h"

// Each of these two kinds keeps a field of an earlier API version in an annotation. A write in
// which that is no number cannot be read at all, where other bad values are only invalid.
namespace pinnace::api_server {

// A write to the status may change a Deployment's annotations, as for any kind, but not its labels.
const KindPolicy& DeploymentPolicy();

// A write to the status cannot change a DaemonSet's template generation.
const KindPolicy& DaemonSetPolicy();

}  // namespace pinnace::api_server
