#include "services/kubelet-agent/runtimes/cri/probes/container_probes.h"

#include <algorithm>
#include <functional>
#include <utility>

#include <absl/strings/str_cat.h>

namespace pinnace::kubelet_agent {
namespace {

// Asked at the instant that it starts, a server would miss a whole period.
constexpr absl::Duration kTimeToListen = absl::Seconds(1);

// Runs one probe every period, never twice at once, and counts equal results in a row.
class ProbeWorker {
 public:
  // Hears each result, and whether enough like it have come in a row. It may destroy the loop.
  using OnResult = std::function<void(const absl::Status& result, bool decisive)>;

  ProbeWorker(Executor& executor, Prober& prober, const ProbeTarget& target, const v1::Probe& probe,
              absl::Duration first, OnResult on_result)
      : executor_(executor),
        prober_(prober),
        target_(target),
        probe_(probe),
        on_result_(std::move(on_result)),
        tick_(executor.RunAfter(first, [this] { Tick(); })) {}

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
    busy_ = due_;
    bool decisive = false;
    if (!absl::IsUnavailable(result)) {
      in_a_row_ = std::exchange(passed_, result.ok()) == result.ok() ? in_a_row_ + 1 : 1;
      decisive = in_a_row_ >= (passed_ ? probe_.success_threshold() : probe_.failure_threshold());
    }
    // By a timer, so that a loop that is about to be destroyed starts nothing.
    if (due_) {
      catch_up_ = executor_.RunAfter(absl::ZeroDuration(), [this] { Run(); });
    }
    const OnResult on_result = on_result_;
    on_result(result, decisive);
  }

  Executor& executor_;
  Prober& prober_;
  const ProbeTarget& target_;
  const v1::Probe& probe_;
  const OnResult on_result_;
  bool due_ = false;
  bool busy_ = false;
  bool passed_ = false;
  int64_t in_a_row_ = 0;
  Timer tick_;
  Timer catch_up_;
  Handle attempt_;
};

}  // namespace

// A listener may destroy all this, so on_change is the last thing that its caller does.
struct ContainerProbes::Parts {
  using OnDecided = void (Parts::*)(bool passed);

  void BeginStartup() {
    const v1::Probe& probe = target.container.startup_probe();
    Begin(startup, "Startup", probe, UntilFirstTick(probe), &Parts::OnStartup);
  }

  void BeginTheOthers() {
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
    Begin(readiness, "Readiness", probe, results.ready ? UntilFirstTick(probe) : delay - Age(),
          &Parts::OnReadiness);
  }

  void Begin(std::optional<ProbeWorker>& loop, const char* name, const v1::Probe& probe,
             absl::Duration first, OnDecided on_decided) {
    auto on_result = [this, name, on_decided](const absl::Status& result, bool decisive) {
      if (!result.ok()) {
        const char* how = absl::IsUnavailable(result) ? " probe errored: " : " probe failed: ";
        listener.on_event(true, "Unhealthy", absl::StrCat(name, how, result.message()));
      }
      if (decisive) (this->*on_decided)(result.ok());
    };
    loop.emplace(env.executor, prober, target, probe, std::max(first, absl::ZeroDuration()),
                 std::move(on_result));
  }

  void OnStartup(bool passed) {
    startup.reset();
    if (!passed) return Fail("startup", target.container.startup_probe());
    BeginTheOthers();
    listener.on_change();
  }

  void OnLiveness(bool passed) {
    if (passed) return;
    liveness.reset();
    Fail("liveness", target.container.liveness_probe());
  }

  void OnReadiness(bool passed) {
    if (std::exchange(results.ready, passed) != passed) listener.on_change();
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

  // Ticks count from the container's start, so a restarted agent does not probe all at once.
  absl::Duration UntilFirstTick(const v1::Probe& probe) const {
    const absl::Duration period = ProbeWorker::PeriodOf(probe);
    const absl::Duration left = std::max(period, DelayOf(probe)) - Age();
    return left >= absl::ZeroDuration() ? left : period - (-left) % period;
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
    parts_->BeginTheOthers();
  }
}

ContainerProbes::~ContainerProbes() = default;

const ProbeResults& ContainerProbes::results() const { return parts_->results; }

void ContainerProbes::OnStopping() {
  parts_->startup.reset();
  parts_->liveness.reset();
}

}  // namespace pinnace::kubelet_agent
