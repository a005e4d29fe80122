#include "tools/drill/series.h"

#include <memory>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>

#include "tools/drill/clusters/virtual_target_cluster.h"
#include "tools/drill/runner.h"

namespace pinnace::drill {
namespace {

absl::StatusOr<std::unique_ptr<TargetCluster>> StartCluster(const ClusterSpec& spec,
                                                            const SeriesOptions& options, int seed,
                                                            const SeriesCallbacks& callbacks) {
  if (options.backend == Backend::kLocal) return StartLocalCluster(spec, callbacks.local_startup);
  if (options.backend == Backend::kCompose) {
    return StartComposeCluster(spec, options.compose, callbacks.warn);
  }
  return std::make_unique<VirtualTargetCluster>(spec, seed);
}

absl::StatusOr<Outcome> RunOnce(const Drill& drill, const SeriesOptions& options, int seed,
                                const SeriesCallbacks& callbacks) {
  absl::StatusOr<std::unique_ptr<TargetCluster>> cluster =
      StartCluster(drill.cluster_spec, options, seed, callbacks);
  if (!cluster.ok()) return cluster.status();
  return RunDrill(drill, *std::move(cluster), callbacks.on_timeline_line);
}

std::string NameOfRun(Backend backend, int seed) {
  if (backend == Backend::kVirtual) return absl::StrCat("virtual, seed ", seed);
  return absl::StrCat(backend == Backend::kLocal ? "local" : "compose", ", run ", seed);
}

void AddToSummary(const Outcome& outcome, SeriesSummary& summary) {
  summary.caveats.insert(outcome.caveats.begin(), outcome.caveats.end());
  for (const auto& [workload, availability] : outcome.workloads) {
    const auto [worst, is_first] = summary.worst_availability.emplace(workload, availability);
    if (!is_first) worst->second.Merge(availability);
  }
  if (!outcome.failure) return;
  ++summary.failed_runs;
  if (!summary.first_failure) summary.first_failure = outcome.failure;
}

}  // namespace

absl::StatusOr<SeriesSummary> RunSeries(const Drill& drill, const SeriesOptions& options,
                                        const SeriesCallbacks& callbacks,
                                        std::vector<TestCase>& cases) {
  SeriesSummary summary;
  for (int i = 0; i < options.runs; ++i) {
    const int seed = options.first_seed + i;
    const auto replay_advice = [&] {
      return "\nReplay it with: " + callbacks.replay_command(seed);
    };
    callbacks.before_run(i);
    const absl::Time start = absl::Now();
    absl::StatusOr<Outcome> outcome = RunOnce(drill, options, seed, callbacks);
    TestCase& run = cases.emplace_back(TestCase{.drill = drill.name,
                                                .name = NameOfRun(options.backend, seed),
                                                .took = absl::Now() - start});
    if (!outcome.ok()) {
      run.error = std::string(outcome.status().message());
      if (options.runs == 1) return outcome.status();
      return absl::Status(outcome.status().code(), run.error + replay_advice());
    }

    const bool failed = outcome->failure.has_value();
    if (failed) absl::StrAppend(&outcome->failure->details, replay_advice(), "\n");
    AddToSummary(*outcome, summary);
    if (i == 0 || failed) {
      run.availability = AvailabilityReport(outcome->workloads, outcome->caveats);
      run.outcome = *std::move(outcome);
    }
    if (failed && summary.failed_runs == 1) callbacks.on_first_failure(run);
  }
  return summary;
}

}  // namespace pinnace::drill
