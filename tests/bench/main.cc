// Measures clusters of real processes, with TLS, events and durable storage all on.

#include <algorithm>
#include <cstdio>
#include <exception>
#include <string>
#include <utility>
#include <vector>

#include "libs/base/command_line.h"
#include "tests/bench/benchmarks.h"

int main(int argc, char** argv) {
  namespace bench = pinnace::bench;
  const std::vector<std::pair<std::string, void (*)(const bench::Options&)>> all = {
      {"idle", bench::MeasureIdle},       {"rollout", bench::MeasureRollout},
      {"stores", bench::MeasureStores},   {"workloads", bench::MeasureWorkloads},
      {"burdens", bench::MeasureBurdens}, {"failures", bench::MeasureFailures},
      {"churn", bench::MeasureChurn}};
  std::vector<std::string> names(all.size());
  std::ranges::transform(all, names.begin(), [](const auto& each) { return each.first; });

  bench::Options options;
  std::vector<std::string> chosen;
  pinnace::Command program("pinnace-bench",
                           "Measures speed and memory through the real processes.");
  program.Option("benchmark", chosen, "Which to run (default: all but churn)").OneOf(names);
  program.Option("--nodes", options.nodes, "For the large cluster (default: 5000)")
      .Between(1000, 20'000);
  program.Option("--pods", options.pods, "For the large cluster (default: 150000)")
      .Between(1000, 1'000'000);
  program.Option("--workload", options.workload, "Only this one of the workloads");
  program.Option("--churn-for", options.churn, "Default: 1h");
  program.OnRun([&]() -> absl::Status {
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    try {
      for (const auto& [name, measure] : all) {
        const bool is_wanted =
            chosen.empty() ? name != "churn" : std::ranges::count(chosen, name) > 0;
        if (is_wanted) measure(options);
      }
    } catch (const std::exception& error) {
      return absl::InternalError(error.what());
    }
    return absl::OkStatus();
  });
  return program.Main(argc, argv);
}
