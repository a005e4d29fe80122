#pragma once

#include <string>

#include <absl/time/time.h>

// Each prints its own figures.
namespace pinnace::bench {

struct Options {
  int nodes = 5000;
  int pods = 150'000;
  std::string workload;  // Only this one, if not empty.
  absl::Duration churn = absl::Hours(1);
};

// On a small cluster.
void MeasureIdle(const Options& options);
void MeasureRollout(const Options& options);
void MeasureStores(const Options& options);
void MeasureChurn(const Options& options);

// On one of the given size.
void MeasureWorkloads(const Options& options);
void MeasureBurdens(const Options& options);
void MeasureFailures(const Options& options);

}  // namespace pinnace::bench
