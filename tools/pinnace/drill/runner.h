#pragma once

#include "tools/pinnace/drill/drill.h"
#include "tools/pinnace/drill/referee.h"

namespace pinnace::drill {

// Applies the drill's manifests, lets them come to rest, starts the clock and takes the steps,
// until the last or a failure. An error means that the drill could not be carried out, and says
// nothing of its expectations.
absl::StatusOr<Outcome> RunDrill(
    const Drill& drill, std::unique_ptr<Stage> stage,
    Referee::Printer print = [](const std::string&) {});

}  // namespace pinnace::drill
