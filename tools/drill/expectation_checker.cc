#include "tools/drill/expectation_checker.h"

#include <algorithm>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/object/well_known.h"
#include "tools/drill/expectation_dependencies.h"
#include "tools/drill/simulation_limits.h"

namespace pinnace::drill {
namespace {

// The time that the controllers are given to act on a change.
constexpr absl::Duration kTimeToAct = absl::Seconds(1);
// A delay of the controller-manager adds this many times its length to kTimeToAct. A change to a
// Deployment takes several rounds of writes to reach a pod, and the delay holds up the replies and
// the watch of each round.
constexpr int kDelaysToAct = 10;
// How long a doubt may last beyond the grace period of a silent node.
constexpr absl::Duration kDoubtMargin = absl::Minutes(1);

// Returns the earliest `at` of the steps that is still ahead, or infinity.
absl::Duration NextStepTime(absl::Span<const Step> steps, absl::Duration elapsed) {
  for (const Step& step : steps) {
    if (step.at > elapsed) return step.at;
  }
  return absl::InfiniteDuration();
}

}  // namespace

bool ExpectationChecker::AllHold(const std::vector<Expectation>& expectations) const {
  return absl::c_none_of(expectations, [this](const Expectation& expectation) {
    return expectation.WhyNot(monitor_.state()).has_value();
  });
}

std::optional<Doubt> ExpectationChecker::DoubtAbout(const Expectation& expectation,
                                                    DoubtFinder find_doubt) const {
  return find_doubt(expectation, monitor_.state(), monitor_.Now());
}

std::optional<Doubt> ExpectationChecker::FirstTemporaryDoubt(
    const std::vector<Expectation>& expectations, DoubtFinder find_doubt) const {
  for (const Expectation& expectation : expectations) {
    std::optional<Doubt> doubt = DoubtAbout(expectation, find_doubt);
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
  if (give_up()) return absl::OkStatus();
  const std::optional<Doubt> doubt = FirstTemporaryDoubt(expectations, find_doubt);
  if (!doubt) return absl::OkStatus();
  monitor_.Log("watching on, as " + doubt->why);
  const auto is_over = [&] { return give_up() || !FirstTemporaryDoubt(expectations, find_doubt); };
  return monitor_.Await(is_over, limit).status();
}

absl::Status ExpectationChecker::RequireNoDoubt(const std::vector<Expectation>& expectations,
                                                DoubtFinder find_doubt) const {
  if (monitor_.has_failed()) return absl::OkStatus();
  for (const Expectation& expectation : expectations) {
    const std::optional<Doubt> doubt = DoubtAbout(expectation, find_doubt);
    if (!doubt) continue;
    if (doubt->remedy.empty()) return CannotTell(expectation, doubt->why);
    return CannotTell(expectation,
                      absl::StrCat(doubt->why, "; add the step \"", doubt->remedy, "\""));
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
  const auto is_doubtful = [this](const Expectation& expectation) {
    return DoubtAbout(expectation, WhyDoubtful).has_value();
  };
  const auto is_met = [&] { return !is_broken() && absl::c_none_of(expectations, is_doubtful); };
  const absl::StatusOr<bool> met = monitor_.Await(is_met, due - monitor_.elapsed());
  if (!met.ok() || *met) return met.status();
  // The wait must not delay a step that has an `at`, as that would change what the drill tests.
  const absl::Duration until_next_step =
      NextStepTime(later, monitor_.elapsed()) - monitor_.elapsed();
  return AwaitNoDoubt(expectations, WhyDoubtful, std::min(DoubtTimeout(), until_next_step),
                      is_broken);
}

absl::Status ExpectationChecker::Run(const Eventually& eventually, absl::Span<const Step> later) {
  absl::Status status = AwaitEventually(eventually, later);
  if (!status.ok() || monitor_.has_failed()) return status;
  const std::vector<Expectation>& expectations = eventually.expectations;
  for (const Expectation& expectation : expectations) {
    if (const std::optional<std::string> why = WhyUnjudgeable(expectation, monitor_.state())) {
      return CannotTell(expectation, *why);
    }
  }
  for (const Expectation& expectation : expectations) {
    if (const std::optional<std::string> why_not = expectation.WhyNot(monitor_.state())) {
      monitor_.Fail(expectation, "expected that within " + absl::FormatDuration(eventually.within),
                    *why_not);
    }
  }
  status = RequireNoDoubt(expectations, WhyDoubtful);
  if (!status.ok()) return status;
  for (const Expectation& expectation : expectations) monitor_.Log("ok: " + expectation.ToString());
  return absl::OkStatus();
}

absl::Status ExpectationChecker::Run(const Always& always) {
  monitor_.PushInvariants(always.expectations);
  absl::Status status = monitor_.RunFor(always.span);
  monitor_.PopInvariants();
  if (!status.ok()) return status;
  for (const Expectation& expectation : always.expectations) {
    const bool observed = !DoubtAbout(expectation, WhyUnobserved);
    if (!observed) unobserved_.push_back(expectation);
    monitor_.Log(absl::StrCat(observed ? "ok" : "not observed yet", ", for ",
                              absl::FormatDuration(always.span), ": ", expectation.ToString()));
  }
  return RecheckUnobserved();
}

absl::Status ExpectationChecker::RecheckUnobserved() {
  const auto why_not = [this](const Expectation& expectation) {
    return PartThatNodesReport(expectation).WhyNot(monitor_.state());
  };
  const auto is_broken = [&](const Expectation& expectation) {
    return why_not(expectation).has_value();
  };
  absl::Status status = AwaitNoDoubt(unobserved_, WhyUnobserved, DoubtTimeout(),
                                     [&] { return absl::c_any_of(unobserved_, is_broken); });
  if (!status.ok() || monitor_.has_failed()) return status;
  const std::vector<Expectation> waiting = std::exchange(unobserved_, {});
  for (const Expectation& expectation : waiting) {
    if (const std::optional<std::string> violation = why_not(expectation)) {
      return CannotTell(expectation, "it could not be observed in its time, and now " + *violation);
    }
    if (DoubtAbout(expectation, WhyUnobserved)) {
      unobserved_.push_back(expectation);
    } else {
      monitor_.Log("ok, now that the nodes have reported on its time: " + expectation.ToString());
    }
  }
  return absl::OkStatus();
}

absl::Status ExpectationChecker::Finish() {
  absl::Status status = RecheckUnobserved();
  if (status.ok()) status = RequireNoDoubt(unobserved_, WhyUnobserved);
  if (!status.ok() || drill_.always.empty()) return status;
  status = monitor_.RunFor(acted_by_ - monitor_.elapsed());
  if (!status.ok()) return status;
  status =
      AwaitNoDoubt(drill_.always, WhyDoubtful, DoubtTimeout(), /*give_up=*/[] { return false; });
  if (!status.ok()) return status;
  return RequireNoDoubt(drill_.always, WhyDoubtful);
}

}  // namespace pinnace::drill
