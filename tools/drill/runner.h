#pragma once

#include <memory>
#include <string>

#include "tools/drill/drill.h"
#include "tools/drill/monitor.h"

namespace pinnace::drill {

// Runs the drill once on `cluster`. It applies the drill's manifests, waits until they run, starts
// the clock, and takes the steps until the last one or a failure. An error means that the drill has
// no verdict: it could not be carried out, or what it expects could not be observed.
absl::StatusOr<Outcome> RunDrill(
    const Drill& drill, std::unique_ptr<TargetCluster> cluster,
    Monitor::LineHandler on_line = [](const std::string&) {});

}  // namespace pinnace::drill
