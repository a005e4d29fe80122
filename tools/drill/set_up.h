#pragma once

#include <absl/status/status.h>

#include "tools/drill/drill.h"
#include "tools/drill/monitor.h"

namespace pinnace::drill {

// Waits until the drill's nodes can accept pods.
absl::Status AwaitNodes(const Drill& drill, Monitor& monitor);

// Waits until each workload of the set-up runs as wanted and each Job has finished. Faults that
// strike a cluster in any other state would test nothing, so otherwise this fails and says what is
// in the way.
//
// A pod that fits on no node is accepted if the drill says that it may stay Pending, or
// begins by expecting that phase. A Job or a pod that fails is accepted if an expectation judges
// how it ends.
absl::Status AwaitWorkloads(const Drill& drill, Monitor& monitor);

}  // namespace pinnace::drill
