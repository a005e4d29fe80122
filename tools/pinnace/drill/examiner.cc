#include "tools/pinnace/drill/examiner.h"

#include <absl/algorithm/container.h>

#include "tools/pinnace/drill/simulation_limits.h"

namespace pinnace::drill {
namespace {

constexpr absl::Duration kTimeToAct = absl::Seconds(1);
// How long a doubt may last beyond the grace that a silent node has.
constexpr absl::Duration kPatience = absl::Minutes(1);

}  // namespace

bool Examiner::Holds(const Expectation& expectation) const {
  return !expectation.WhyNot(referee_.evidence());
}

std::optional<Doubt> Examiner::DoubtAbout(const Expectation& expectation, Doubter doubter) const {
  return doubter(expectation, referee_.evidence(), referee_.Now());
}

void Examiner::BeforeChange(const Eventually* next) {
  held_before_change_ =
      next != nullptr &&
      absl::c_all_of(next->expectations, [this](const Expectation& each) { return Holds(each); });
}

void Examiner::AfterChange() { acted_by_ = referee_.elapsed() + kTimeToAct; }

absl::Status Examiner::AwaitClarity(const std::vector<Expectation>& expectations, Doubter doubter,
                                    absl::FunctionRef<bool()> give_up) {
  const auto may_clear = [&](const Expectation& each) {
    const std::optional<Doubt> doubt = DoubtAbout(each, doubter);
    return doubt && doubt->remedy.empty();
  };
  const auto done = [&] { return give_up() || absl::c_none_of(expectations, may_clear); };
  return referee_.Await(done, drill_.setting.timings.node_grace + kPatience).status();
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

absl::Status Examiner::Take(const Eventually& eventually) {
  const std::vector<Expectation>& expectations = eventually.expectations;
  bool untested = std::exchange(held_before_change_, false);
  const auto all_hold = [&] {
    const bool hold =
        absl::c_all_of(expectations, [this](const Expectation& each) { return Holds(each); });
    untested = untested && hold && referee_.elapsed() < acted_by_;
    return hold;
  };
  const auto is_doubtful = [this](const Expectation& each) {
    return DoubtAbout(each, WhyDoubtful).has_value();
  };
  const auto is_met = [&] {
    return all_hold() && !untested && absl::c_none_of(expectations, is_doubtful);
  };
  const absl::StatusOr<bool> met = referee_.Await(is_met, eventually.within);
  absl::Status status = met.status();
  if (status.ok())
    status = referee_.Await([&] { return !all_hold() || !untested; }, kTimeToAct).status();
  if (status.ok()) status = AwaitClarity(expectations, WhyDoubtful, [&] { return !all_hold(); });
  if (!status.ok() || referee_.has_failed()) return status;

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
  if (status.ok()) status = AwaitClarity(always.expectations, WhyUnobserved);
  referee_.Release();
  if (!status.ok()) return status;
  for (const Expectation& each : always.expectations) {
    const bool observed = !DoubtAbout(each, WhyUnobserved);
    if (!observed) unobserved_.push_back(each);
    referee_.Note(absl::StrCat(observed ? "ok" : "not observed yet", ", for ",
                               absl::FormatDuration(always.span), ": ", each.ToString()));
  }
  return absl::OkStatus();
}

absl::Status Examiner::CatchUp() {
  if (absl::Status status = AwaitClarity(unobserved_, WhyUnobserved); !status.ok()) return status;
  if (referee_.has_failed()) return absl::OkStatus();
  for (const Expectation& each : std::exchange(unobserved_, {})) {
    if (DoubtAbout(each, WhyUnobserved)) {
      unobserved_.push_back(each);
      continue;
    }
    const std::optional<std::string> why_not = each.WhyNot(referee_.evidence());
    if (why_not && RestsOnContainers(each)) {
      return CannotTell(each, "it could not be observed in its time, and now " + *why_not);
    }
    referee_.Note("ok, observed again: " + each.ToString());
  }
  return absl::OkStatus();
}

absl::Status Examiner::Conclude() {
  absl::Status status = CatchUp();
  if (status.ok()) status = RequireClarity(unobserved_, WhyUnobserved);
  if (!status.ok() || drill_.always.empty()) return status;
  status = referee_.Pass(acted_by_ - referee_.elapsed());
  if (status.ok()) status = AwaitClarity(drill_.always, WhyDoubtful);
  return status.ok() ? RequireClarity(drill_.always, WhyDoubtful) : status;
}

}  // namespace pinnace::drill
