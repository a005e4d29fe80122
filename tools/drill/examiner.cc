#include "tools/drill/examiner.h"

#include <absl/algorithm/container.h>

#include "libs/object/well_known.h"
#include "tools/drill/dependence.h"
#include "tools/drill/simulation_limits.h"

namespace pinnace::drill {
namespace {

constexpr absl::Duration kTimeToAct = absl::Seconds(1);
// A change to a Deployment takes several rounds of writes to reach a pod, and a delay of the
// controller-manager holds up the replies and the watch of each round.
constexpr int kDelaysToAct = 10;
// How long a doubt may last beyond the grace that a silent node has.
constexpr absl::Duration kPatience = absl::Minutes(1);

// The earliest `at` of the steps that is still ahead.
absl::Duration NextAppointment(absl::Span<const Step> steps, absl::Duration elapsed) {
  const auto* step = absl::c_find_if(steps, [&](const Step& each) { return each.at > elapsed; });
  return step != steps.end() ? step->at : absl::InfiniteDuration();
}

}  // namespace

bool Examiner::AllHold(const std::vector<Expectation>& expectations) const {
  return absl::c_none_of(expectations, [this](const Expectation& each) {
    return each.WhyNot(referee_.evidence()).has_value();
  });
}

std::optional<Doubt> Examiner::DoubtAbout(const Expectation& expectation, Doubter doubter) const {
  return doubter(expectation, referee_.evidence(), referee_.Now());
}

std::optional<Doubt> Examiner::PassingDoubt(const std::vector<Expectation>& expectations,
                                            Doubter doubter) const {
  for (const Expectation& each : expectations) {
    std::optional<Doubt> doubt = DoubtAbout(each, doubter);
    if (doubt && doubt->remedy.empty()) return doubt;
  }
  return std::nullopt;
}

absl::Duration Examiner::Patience() const { return drill_.setting.timings.node_grace + kPatience; }

void Examiner::BeforeChange(absl::Span<const Step> later) {
  held_before_change_.clear();
  for (const Step& step : later) {
    if (ChangesCluster(step)) break;
    const auto* eventually = std::get_if<Eventually>(&step.action);
    if (eventually != nullptr && AllHold(eventually->expectations)) {
      held_before_change_.insert(eventually);
    }
  }
}

void Examiner::AfterChange() {
  const absl::Duration delay = referee_.evidence().DelayOfTarget(kControllerManagerName);
  const absl::Duration lag = std::min(kDelaysToAct * delay, kPatience);
  acted_by_ = std::max(acted_by_, referee_.elapsed() + kTimeToAct + lag);
}

absl::Status Examiner::AwaitClarity(const std::vector<Expectation>& expectations, Doubter doubter,
                                    absl::Duration limit, absl::FunctionRef<bool()> give_up) {
  const std::optional<Doubt> doubt = give_up() ? std::nullopt : PassingDoubt(expectations, doubter);
  if (!doubt) return absl::OkStatus();
  referee_.Note("watching on, as " + doubt->why);
  return referee_.Await([&] { return give_up() || !PassingDoubt(expectations, doubter); }, limit)
      .status();
}

absl::Status Examiner::RequireClarity(const std::vector<Expectation>& expectations,
                                      Doubter doubter) const {
  if (referee_.has_failed()) return absl::OkStatus();
  for (const Expectation& each : expectations) {
    const std::optional<Doubt> doubt = DoubtAbout(each, doubter);
    if (!doubt) continue;
    if (doubt->remedy.empty()) return CannotTell(each, doubt->why);
    return CannotTell(each, absl::StrCat(doubt->why, "; add the step \"", doubt->remedy, "\""));
  }
  return absl::OkStatus();
}

absl::Status Examiner::AwaitBelief(const Eventually& eventually, absl::Span<const Step> later) {
  const std::vector<Expectation>& expectations = eventually.expectations;
  const absl::Duration due = referee_.elapsed() + eventually.within;
  const auto is_broken = [&] { return !AllHold(expectations); };
  if (held_before_change_.contains(&eventually)) {
    absl::Status status = referee_.Await(is_broken, acted_by_ - referee_.elapsed()).status();
    if (!status.ok()) return status;
  }
  const auto is_doubtful = [this](const Expectation& each) {
    return DoubtAbout(each, WhyDoubtful).has_value();
  };
  const auto is_met = [&] { return !is_broken() && absl::c_none_of(expectations, is_doubtful); };
  const absl::StatusOr<bool> met = referee_.Await(is_met, due - referee_.elapsed());
  if (!met.ok() || *met) return met.status();
  // To put off a step that has a time would be to tell another story.
  const absl::Duration free = NextAppointment(later, referee_.elapsed()) - referee_.elapsed();
  return AwaitClarity(expectations, WhyDoubtful, std::min(Patience(), free), is_broken);
}

absl::Status Examiner::Take(const Eventually& eventually, absl::Span<const Step> later) {
  absl::Status status = AwaitBelief(eventually, later);
  if (!status.ok() || referee_.has_failed()) return status;
  const std::vector<Expectation>& expectations = eventually.expectations;
  for (const Expectation& each : expectations) {
    if (const std::optional<std::string> why = WhyUnjudgeable(each, referee_.evidence())) {
      return CannotTell(each, *why);
    }
  }
  for (const Expectation& each : expectations) {
    if (const std::optional<std::string> why_not = each.WhyNot(referee_.evidence())) {
      referee_.Fail(each, "expected that within " + absl::FormatDuration(eventually.within),
                    *why_not);
    }
  }
  if (status = RequireClarity(expectations, WhyDoubtful); !status.ok()) return status;
  for (const Expectation& each : expectations) referee_.Note("ok: " + each.ToString());
  return absl::OkStatus();
}

absl::Status Examiner::Take(const Always& always) {
  referee_.Hold(always.expectations);
  absl::Status status = referee_.Pass(always.span);
  referee_.Release();
  if (!status.ok()) return status;
  for (const Expectation& each : always.expectations) {
    const bool observed = !DoubtAbout(each, WhyUnobserved);
    if (!observed) unobserved_.push_back(each);
    referee_.Note(absl::StrCat(observed ? "ok" : "not observed yet", ", for ",
                               absl::FormatDuration(always.span), ": ", each.ToString()));
  }
  return CatchUp();
}

absl::Status Examiner::CatchUp() {
  const auto why_not = [this](const Expectation& each) {
    return PartThatNodesReport(each).WhyNot(referee_.evidence());
  };
  const auto is_broken = [&](const Expectation& each) { return why_not(each).has_value(); };
  absl::Status status = AwaitClarity(unobserved_, WhyUnobserved, Patience(),
                                     [&] { return absl::c_any_of(unobserved_, is_broken); });
  if (!status.ok() || referee_.has_failed()) return status;
  for (const Expectation& each : std::exchange(unobserved_, {})) {
    if (const std::optional<std::string> objection = why_not(each)) {
      return CannotTell(each, "it could not be observed in its time, and now " + *objection);
    }
    if (DoubtAbout(each, WhyUnobserved)) {
      unobserved_.push_back(each);
    } else {
      referee_.Note("ok, now that the nodes have reported on its time: " + each.ToString());
    }
  }
  return absl::OkStatus();
}

absl::Status Examiner::Conclude() {
  absl::Status status = CatchUp();
  if (status.ok()) status = RequireClarity(unobserved_, WhyUnobserved);
  if (!status.ok() || drill_.always.empty()) return status;
  status = referee_.Pass(acted_by_ - referee_.elapsed());
  if (status.ok()) {
    status = AwaitClarity(drill_.always, WhyDoubtful, Patience(), [] { return false; });
  }
  return status.ok() ? RequireClarity(drill_.always, WhyDoubtful) : status;
}

}  // namespace pinnace::drill
