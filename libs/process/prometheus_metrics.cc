#include "libs/process/prometheus_metrics.h"

#include <prometheus/counter.h>
#include <prometheus/exposer.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/metric_family.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include <chrono>
#include <exception>
#include <future>
#include <list>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>

#include "libs/base/address.h"

namespace pinnace {
namespace {

// If the core has not read the gauges after this long, a scrape reports their previous values.
constexpr std::chrono::seconds kGaugeReadTimeout(2);

template <typename Builder>
auto& FamilyOf(Builder builder, const Metrics::Series& series, prometheus::Registry& registry) {
  return builder.Name("pinnace_" + series.name).Help(series.help).Register(registry);
}

}  // namespace

struct PrometheusMetrics::Parts final : prometheus::Collectable {
  explicit Parts(Executor& its_core) : core(its_core) {}

  // One source of a gauge's value. A gauge with several sources shows their sum.
  struct GaugeSource {
    prometheus::Gauge* gauge = nullptr;
    Reading read;
  };

  // Updates every gauge. Call it on the core.
  void ReadGauges() const {
    std::map<prometheus::Gauge*, double> sums;
    for (const auto& [gauge, read] : gauges) sums[gauge] += read();
    for (const auto& [gauge, sum] : sums) gauge->Set(sum);
  }

  // Serves a scrape. It runs on the exposer's thread, and has the core read the gauges.
  std::vector<prometheus::MetricFamily> Collect() const override {
    std::packaged_task<void()> read([this] { ReadGauges(); });
    const std::future<void> done = read.get_future();
    core.Post(std::move(read));
    done.wait_for(kGaugeReadTimeout);
    return registry.Collect();
  }

  Executor& core;
  prometheus::Registry registry;
  std::list<GaugeSource> gauges;  // Touched only on the core.
  std::optional<prometheus::Exposer> exposer;
};

PrometheusMetrics::PrometheusMetrics(Executor& core) : parts_(std::make_shared<Parts>(core)) {}

PrometheusMetrics::~PrometheusMetrics() { parts_->exposer.reset(); }

Metrics::Counter PrometheusMetrics::NewCounter(const Series& series) {
  auto& counter = FamilyOf(prometheus::BuildCounter(), series, parts_->registry).Add(series.labels);
  return [&counter] { counter.Increment(); };
}

Metrics::Histogram PrometheusMetrics::NewHistogram(const Series& series) {
  const std::vector<double> bucket_seconds = {0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03,
                                              0.1,    0.3,    1,     3,     10};
  auto& histogram = FamilyOf(prometheus::BuildHistogram(), series, parts_->registry)
                        .Add(series.labels, bucket_seconds);
  return [&histogram](absl::Duration time) { histogram.Observe(absl::ToDoubleSeconds(time)); };
}

Handle PrometheusMetrics::NewGauge(const Series& series, const Reading& read) {
  auto& gauge = FamilyOf(prometheus::BuildGauge(), series, parts_->registry).Add(series.labels);
  const auto entry = parts_->gauges.insert(parts_->gauges.end(), {&gauge, read});
  return Handle([this, entry] {
    entry->gauge->Set(0);
    parts_->gauges.erase(entry);
  });
}

std::string PrometheusMetrics::Render() {
  parts_->ReadGauges();
  return prometheus::TextSerializer().Serialize(parts_->registry.Collect());
}

absl::StatusOr<std::string> PrometheusMetrics::Expose(const std::string& address) {
  const std::optional<TcpAddress> parsed = TcpAddress::Parse(address);
  if (!parsed) {
    return absl::InvalidArgumentError("--metrics-listen: write IP:PORT, as in 127.0.0.1:9090");
  }
  try {
    prometheus::Exposer& exposer = parts_->exposer.emplace(address, /*num_threads=*/1);
    exposer.RegisterCollectable(parts_);
    return TcpAddress{parsed->host, exposer.GetListeningPorts().at(0)}.ToString();
  } catch (const std::exception&) {
    return absl::UnavailableError(
        absl::StrCat("--metrics-listen: cannot listen on ", address,
                     ": the port is in use, or the address is not available"));
  }
}

}  // namespace pinnace
