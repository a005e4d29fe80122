#include "tools/drill/expectation_checker.h"

#include <absl/algorithm/container.h>

#include "libs/object/well_known.h"
#include "tools/drill/expectation_dependencies.h"
#include "tools/drill/simulation_limits.h"

namespace pinnace::drill {
namespace {

constexpr absl::Duration kTimeToAct = absl::Seconds(1);
// A change to a Deployment takes several rounds of writes to reach a pod, and a delay of the
// controller-manager holds up the replies and the watch of each round.
constexpr int kDelaysToAct = 10;
// How long a doubt may last beyond the grace that a silent node has.
constexpr absl::Duration kDoubtMargin = absl::Minutes(1);

// The earliest `at` of the steps that is still ahead.
absl::Duration NextStepTime(absl::Span<const Step> steps, absl::Duration elapsed) {
  const auto* step = absl::c_find_if(steps, [&](const Step& each) { return each.at > elapsed; });
  return step != steps.end() ? step->at : absl::InfiniteDuration();
}

}  // namespace

bool ExpectationChecker::AllHold(const std::vector<Expectation>& expectations) const {
  return absl::c_none_of(expectations, [this](const Expectation& each) {
    return each.WhyNot(monitor_.state()).has_value();
  });
}

std::optional<Doubt> ExpectationChecker::DoubtAbout(const Expectation& expectation,
                                                    DoubtFinder find_doubt) const {
  return find_doubt(expectation, monitor_.state(), monitor_.Now());
}

std::optional<Doubt> ExpectationChecker::FirstTemporaryDoubt(
    const std::vector<Expectation>& expectations, DoubtFinder find_doubt) const {
  for (const Expectation& each : expectations) {
    std::optional<Doubt> doubt = DoubtAbout(each, find_doubt);
    if (doubt && doubt->remedy.empty()) return doubt;
  }
  return std::nullopt;
}

absl::Duration ExpectationChecker::DoubtTimeout() const {
  return drill_.cluster_spec.timings.node_grace + kDoubtMargin;
}

void ExpectationChecker::BeforeChange(absl::Span<const Step> later) {
  held_before_change_.clear();
  for (const Step& step : later) {
    if (ChangesCluster(step)) break;
    const auto* eventually = std::get_if<Eventually>(&step.action);
    if (eventually != nullptr && AllHold(eventually->expectations)) {
      held_before_change_.insert(eventually);
    }
  }
}

void ExpectationChecker::AfterChange() {
  const absl::Duration delay = monitor_.state().DelayOfTarget(kControllerManagerName);
  const absl::Duration lag = std::min(kDelaysToAct * delay, kDoubtMargin);
  acted_by_ = std::max(acted_by_, monitor_.elapsed() + kTimeToAct + lag);
}

absl::Status ExpectationChecker::AwaitNoDoubt(const std::vector<Expectation>& expectations,
                                              DoubtFinder find_doubt, absl::Duration limit,
                                              absl::FunctionRef<bool()> give_up) {
  const std::optional<Doubt> doubt =
      give_up() ? std::nullopt : FirstTemporaryDoubt(expectations, find_doubt);
  if (!doubt) return absl::OkStatus();
  monitor_.Note("watching on, as " + doubt->why);
  return monitor_
      .Await([&] { return give_up() || !FirstTemporaryDoubt(expectations, find_doubt); }, limit)
      .status();
}

absl::Status ExpectationChecker::RequireNoDoubt(const std::vector<Expectation>& expectations,
                                                DoubtFinder find_doubt) const {
  if (monitor_.has_failed()) return absl::OkStatus();
  for (const Expectation& each : expectations) {
    const std::optional<Doubt> doubt = DoubtAbout(each, find_doubt);
    if (!doubt) continue;
    if (doubt->remedy.empty()) return CannotTell(each, doubt->why);
    return CannotTell(each, absl::StrCat(doubt->why, "; add the step \"", doubt->remedy, "\""));
  }
  return absl::OkStatus();
}

absl::Status ExpectationChecker::AwaitEventually(const Eventually& eventually,
                                                 absl::Span<const Step> later) {
  const std::vector<Expectation>& expectations = eventually.expectations;
  const absl::Duration due = monitor_.elapsed() + eventually.within;
  const auto is_broken = [&] { return !AllHold(expectations); };
  if (held_before_change_.contains(&eventually)) {
    absl::Status status = monitor_.Await(is_broken, acted_by_ - monitor_.elapsed()).status();
    if (!status.ok()) return status;
  }
  const auto is_doubtful = [this](const Expectation& each) {
    return DoubtAbout(each, WhyDoubtful).has_value();
  };
  const auto is_met = [&] { return !is_broken() && absl::c_none_of(expectations, is_doubtful); };
  const absl::StatusOr<bool> met = monitor_.Await(is_met, due - monitor_.elapsed());
  if (!met.ok() || *met) return met.status();
  // To put off a step that has a time would be to tell another story.
  const absl::Duration free = NextStepTime(later, monitor_.elapsed()) - monitor_.elapsed();
  return AwaitNoDoubt(expectations, WhyDoubtful, std::min(DoubtTimeout(), free), is_broken);
}

absl::Status ExpectationChecker::Take(const Eventually& eventually, absl::Span<const Step> later) {
  absl::Status status = AwaitEventually(eventually, later);
  if (!status.ok() || monitor_.has_failed()) return status;
  const std::vector<Expectation>& expectations = eventually.expectations;
  for (const Expectation& each : expectations) {
    if (const std::optional<std::string> why = WhyUnjudgeable(each, monitor_.state())) {
      return CannotTell(each, *why);
    }
  }
  for (const Expectation& each : expectations) {
    if (const std::optional<std::string> why_not = each.WhyNot(monitor_.state())) {
      monitor_.Fail(each, "expected that within " + absl::FormatDuration(eventually.within),
                    *why_not);
    }
  }
  if (status = RequireNoDoubt(expectations, WhyDoubtful); !status.ok()) return status;
  for (const Expectation& each : expectations) monitor_.Note("ok: " + each.ToString());
  return absl::OkStatus();
}

absl::Status ExpectationChecker::Take(const Always& always) {
  monitor_.Hold(always.expectations);
  absl::Status status = monitor_.Pass(always.span);
  monitor_.Release();
  if (!status.ok()) return status;
  for (const Expectation& each : always.expectations) {
    const bool observed = !DoubtAbout(each, WhyUnobserved);
    if (!observed) unobserved_.push_back(each);
    monitor_.Note(absl::StrCat(observed ? "ok" : "not observed yet", ", for ",
                               absl::FormatDuration(always.span), ": ", each.ToString()));
  }
  return CatchUp();
}

absl::Status ExpectationChecker::CatchUp() {
  const auto why_not = [this](const Expectation& each) {
    return PartThatNodesReport(each).WhyNot(monitor_.state());
  };
  const auto is_broken = [&](const Expectation& each) { return why_not(each).has_value(); };
  absl::Status status = AwaitNoDoubt(unobserved_, WhyUnobserved, DoubtTimeout(),
                                     [&] { return absl::c_any_of(unobserved_, is_broken); });
  if (!status.ok() || monitor_.has_failed()) return status;
  for (const Expectation& each : std::exchange(unobserved_, {})) {
    if (const std::optional<std::string> violation = why_not(each)) {
      return CannotTell(each, "it could not be observed in its time, and now " + *violation);
    }
    if (DoubtAbout(each, WhyUnobserved)) {
      unobserved_.push_back(each);
    } else {
      monitor_.Note("ok, now that the nodes have reported on its time: " + each.ToString());
    }
  }
  return absl::OkStatus();
}

absl::Status ExpectationChecker::Conclude() {
  absl::Status status = CatchUp();
  if (status.ok()) status = RequireNoDoubt(unobserved_, WhyUnobserved);
  if (!status.ok() || drill_.always.empty()) return status;
  status = monitor_.Pass(acted_by_ - monitor_.elapsed());
  if (status.ok()) {
    status = AwaitNoDoubt(drill_.always, WhyDoubtful, DoubtTimeout(), [] { return false; });
  }
  return status.ok() ? RequireNoDoubt(drill_.always, WhyDoubtful) : status;
}

}  // namespace pinnace::drill
