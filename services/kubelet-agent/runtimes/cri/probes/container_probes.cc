#include "services/kubelet-agent/runtimes/cri/probes/container_probes.h"

#include <algorithm>
#include <functional>
#include <utility>

#include <absl/strings/str_cat.h>

namespace pinnace::kubelet_agent {
namespace {

// The least delay of a readiness probe. A server that was probed at the instant of its start would
// fail, and then miss a whole period.
constexpr absl::Duration kTimeToListen = absl::Seconds(1);

// Runs one probe every period, never twice at once, and counts equal results in a row.
class ProbeWorker {
 public:
  // Gets each result, and whether the run of equal results has reached its threshold. The callback
  // may destroy the worker.
  using OnResult = std::function<void(const absl::Status& result, bool decisive)>;

  ProbeWorker(Executor& executor, Prober& prober, const ProbeTarget& target, const v1::Probe& probe,
              absl::Duration first_delay, OnResult on_result)
      : executor_(executor),
        prober_(prober),
        target_(target),
        probe_(probe),
        on_result_(std::move(on_result)),
        tick_(executor.RunAfter(first_delay, [this] { Tick(); })) {}

  static absl::Duration PeriodOf(const v1::Probe& probe) {
    return absl::Seconds(std::max(probe.period_seconds(), 1));
  }

 private:
  void Tick() {
    tick_ = executor_.RunAfter(PeriodOf(probe_), [this] { Tick(); });
    due_ = true;
    if (!busy_) Run();
  }

  void Run() {
    due_ = false;
    busy_ = true;
    attempt_ =
        prober_.Probe(target_, probe_, [this](const absl::Status& result) { Count(result); });
  }

  void Count(const absl::Status& result) {
    // If a tick has come meanwhile, the worker stays busy until it has caught up.
    busy_ = due_;
    bool decisive = false;
    if (!absl::IsUnavailable(result)) {
      in_a_row_ = result.ok() == passed_ ? in_a_row_ + 1 : 1;
      passed_ = result.ok();
      const int threshold = passed_ ? probe_.success_threshold() : probe_.failure_threshold();
      decisive = in_a_row_ >= threshold;
    }
    // Catching up goes through a timer, so that a worker that is about to be destroyed starts
    // nothing.
    if (due_) {
      catch_up_ = executor_.RunAfter(absl::ZeroDuration(), [this] { Run(); });
    }
    // The callback is copied, as it may destroy the worker.
    const OnResult on_result = on_result_;
    on_result(result, decisive);
  }

  Executor& executor_;
  Prober& prober_;
  const ProbeTarget& target_;
  const v1::Probe& probe_;
  const OnResult on_result_;
  bool due_ = false;      // Whether a tick has come since the last attempt began.
  bool busy_ = false;     // Whether an attempt is under way, or about to be.
  bool passed_ = false;   // The last result that counted.
  int64_t in_a_row_ = 0;  // How many results in a row equal `passed_`.
  Timer tick_;
  Timer catch_up_;
  Handle attempt_;
};

}  // namespace

// The listener's on_change may destroy these Parts, so calling it is always the last step of a
// method.
struct ContainerProbes::Parts {
  using OnDecided = void (Parts::*)(bool passed);

  void BeginStartup() {
    const v1::Probe& probe = target.container.startup_probe();
    Begin(startup, "Startup", probe, UntilFirstTick(probe), &Parts::OnStartup);
  }

  void BeginLivenessAndReadiness() {
    const v1::Container& container = target.container;
    results.started = true;
    if (container.has_liveness_probe()) {
      const v1::Probe& probe = container.liveness_probe();
      Begin(liveness, "Liveness", probe, UntilFirstTick(probe), &Parts::OnLiveness);
    }
    if (!container.has_readiness_probe()) {
      results.ready = true;
      return;
    }
    const v1::Probe& probe = container.readiness_probe();
    const absl::Duration delay = std::max(kTimeToListen, DelayOf(probe));
    const absl::Duration first_delay = results.ready ? UntilFirstTick(probe) : delay - Age();
    Begin(readiness, "Readiness", probe, first_delay, &Parts::OnReadiness);
  }

  void Begin(std::optional<ProbeWorker>& worker, const char* name, const v1::Probe& probe,
             absl::Duration first_delay, OnDecided on_decided) {
    auto on_result = [this, name, on_decided](const absl::Status& result, bool decisive) {
      if (!result.ok()) {
        const char* how = absl::IsUnavailable(result) ? " probe errored: " : " probe failed: ";
        listener.on_event(EventType::kWarning, "Unhealthy",
                          absl::StrCat(name, how, result.message()));
      }
      if (decisive) (this->*on_decided)(result.ok());
    };
    worker.emplace(env.executor, prober, target, probe, std::max(first_delay, absl::ZeroDuration()),
                   std::move(on_result));
  }

  void OnStartup(bool passed) {
    startup.reset();
    if (!passed) {
      Fail("startup", target.container.startup_probe());
      return;
    }
    BeginLivenessAndReadiness();
    listener.on_change();
  }

  void OnLiveness(bool passed) {
    if (passed) return;
    liveness.reset();
    Fail("liveness", target.container.liveness_probe());
  }

  void OnReadiness(bool passed) {
    if (results.ready == passed) return;
    results.ready = passed;
    listener.on_change();
  }

  void Fail(const char* name, const v1::Probe& probe) {
    results.failure = ProbeResults::Failure{name};
    if (probe.has_termination_grace_period_seconds()) {
      results.failure->grace = absl::Seconds(probe.termination_grace_period_seconds());
    }
    listener.on_change();
  }

  static absl::Duration DelayOf(const v1::Probe& probe) {
    return absl::Seconds(probe.initial_delay_seconds());
  }

  absl::Duration Age() const {
    return std::max(absl::ZeroDuration(), env.clock.Now() - started_at);
  }

  // Returns the time until the probe's next tick. Ticks count from the container's start, so a
  // restarted agent does not probe all containers at once.
  absl::Duration UntilFirstTick(const v1::Probe& probe) const {
    const absl::Duration period = ProbeWorker::PeriodOf(probe);
    const absl::Duration left = std::max(period, DelayOf(probe)) - Age();
    if (left >= absl::ZeroDuration()) return left;
    const absl::Duration since_first_tick = -left;
    return period - since_first_tick % period;
  }

  Environment env;
  Prober& prober;
  const ProbeTarget target;
  const absl::Time started_at;
  PodListener& listener;
  ProbeResults results;
  std::optional<ProbeWorker> startup;
  std::optional<ProbeWorker> readiness;
  std::optional<ProbeWorker> liveness;
};

ContainerProbes::ContainerProbes(Environment env, Prober& prober, ProbeTarget target,
                                 absl::Time started_at, ProbeResults known, PodListener& listener)
    : parts_(new Parts{env, prober, std::move(target), started_at, listener}) {
  if (parts_->target.container.has_startup_probe() && !known.started) {
    parts_->BeginStartup();
  } else {
    parts_->results.ready = known.ready;
    parts_->BeginLivenessAndReadiness();
  }
}

ContainerProbes::~ContainerProbes() = default;

const ProbeResults& ContainerProbes::results() const { return parts_->results; }

void ContainerProbes::OnStopping() {
  parts_->startup.reset();
  parts_->liveness.reset();
}

}  // namespace pinnace::kubelet_agent
