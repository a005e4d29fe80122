#pragma once

#include <functional>

#include <absl/functional/any_invocable.h>
#include <absl/status/status.h>

#include "libs/base/executor.h"
#include "pinnace/v1/faults.pb.h"

namespace pinnace::kubelet_agent {

// A function that runs its callback once the node is in the state of the given fault, or has failed
// to get there.
using FaultConfirmer =
    std::function<Handle(v1::Fault::Type, absl::AnyInvocable<void(absl::Status)>)>;

}  // namespace pinnace::kubelet_agent
