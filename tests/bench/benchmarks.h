#pragma once

#include <string>

#include <absl/time/time.h>

// The benchmarks of pinnace-bench. Each prints its own figures.
namespace pinnace::bench {

struct Options {
  int nodes = 5000;
  int pods = 150'000;
  std::string workload;  // The only workload to measure, or empty for all.
  absl::Duration churn = absl::Hours(1);
};

// These benchmarks use a small cluster of a fixed size.
void MeasureIdle(const Options& options);
void MeasureRollout(const Options& options);
void MeasureStores(const Options& options);
void MeasureChurn(const Options& options);

// These benchmarks use a cluster of the size in the options.
void MeasureWorkloads(const Options& options);
void MeasureBurdens(const Options& options);
void MeasureFailures(const Options& options);

}  // namespace pinnace::bench
