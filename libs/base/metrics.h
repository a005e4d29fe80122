#pragma once

#include <functional>
#include <map>
#include <string>

#include <absl/time/time.h>

#include "libs/base/executor.h"

namespace pinnace {

// Where a core reports its metrics. This class drops them, as tests and simulations want; a real
// process has a subclass that keeps them for Prometheus.
//
//   Metrics::Counter count_eviction = metrics.NewCounter({"evictions_total", "Pods evicted."});
//   count_eviction();
//
// Any thread may make and use a counter or a histogram. Asking twice gives the same series.
class Metrics {
 public:
  struct Series {
    std::string name;  // The metric's name, without the prefix "pinnace_".
    std::string help;
    std::map<std::string, std::string> labels;
  };
  using Counter = std::function<void()>;
  using Histogram = std::function<void(absl::Duration)>;
  using Reading = std::function<double()>;

  static Metrics& Dropped() {
    static Metrics dropped;
    return dropped;
  }

  virtual ~Metrics() = default;

  virtual Counter NewCounter(const Series& /*series*/) {
    return [] {};
  }
  virtual Histogram NewHistogram(const Series& /*series*/) {
    return [](absl::Duration) {};
  }

  // Registers a gauge, which is read at each Render() for as long as its handle lives. Several
  // gauges of one series add up. Only the core's own thread may call this.
  [[nodiscard]] virtual Handle NewGauge(const Series& /*series*/, const Reading& /*read*/) {
    return {};
  }
  // Returns every series in Prometheus' text format. Only the core's own thread may call this.
  virtual std::string Render() { return ""; }
};

}  // namespace pinnace
