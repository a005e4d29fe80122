#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "tools/drill/clusters/real_target_cluster.h"
#include "tools/drill/drill.h"
#include "tools/drill/monitor.h"
#include "tools/drill/reports.h"
#include "tools/inspect/warnings.h"
#include "tools/local/feedback.h"

// Runs one drill once or many times, each time on a new cluster, and sums up the outcomes.
namespace pinnace::drill {

// What the drill's cluster runs on: virtual time, real processes or real containers.
enum class Backend { kVirtual, kLocal, kCompose };

struct SeriesOptions {
  Backend backend = Backend::kVirtual;
  int first_seed = 1;  // Each later run has the next seed. Only kVirtual uses the seeds.
  int runs = 1;
  ComposeOptions compose;
};

// How a series reports as it goes. Every member must be set.
struct SeriesCallbacks {
  std::function<void(int finished_runs)> before_run;
  Monitor::LineHandler on_timeline_line;
  std::function<void(const TestCase& run)> on_first_failure;
  inspect::WarningHandler warn;
  local::Feedback local_startup;  // Follows the start of each cluster of Backend::kLocal.
  // Returns the command line that repeats the run with that seed.
  std::function<std::string(int seed)> replay_command;
};

struct SeriesSummary {
  std::map<inspect::ObjectRef, Availability> worst_availability;
  Caveats caveats;
  int failed_runs = 0;
  std::optional<Outcome::Failure> first_failure;
};

// Adds an entry to `cases` for each run. A run that fails does not end the series. A run that has
// no verdict ends the series, and its error is returned.
absl::StatusOr<SeriesSummary> RunSeries(const Drill& drill, const SeriesOptions& options,
                                        const SeriesCallbacks& callbacks,
                                        std::vector<TestCase>& cases);

}  // namespace pinnace::drill
