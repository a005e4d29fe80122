#include "tools/drill/referee.h"

#include <absl/strings/str_format.h>

#include "libs/views/workloads.h"
#include "tools/drill/narration.h"
#include "tools/drill/pod_states.h"
#include "tools/drill/simulation_limits.h"
#include "tools/inspect/explain/workload.h"

namespace pinnace::drill {
namespace {

// A stage asks whether a wait is over only when something happens, but some waits end by the clock.
constexpr absl::Duration kLongestUnaskedWait = absl::Milliseconds(100);

}  // namespace

Referee::Referee(Stage& stage, Printer print)
    : stage_(stage), print_(std::move(print)), evidence_(stage.runs_containers()) {
  evidence_.census().OnChange([this](const inspect::Ref& workload) { Score(workload); });
  stage.Observe(std::bind_front(&Referee::OnChange, this));
}

void Referee::StartClock() {
  started_ = true;
  start_ = stage_.Now();
  for (const inspect::Ref& workload : census_.Workloads()) {
    Score(workload);
    if (const std::optional<int> wanted = census_.Wanted(workload)) {
      Note(absl::StrCat("  ", workload.ToString(), " has ", census_.Ready(workload), " of ",
                        *wanted, " ready"));
    } else if (workload.kind == &kinds::kJob && IsSettled(workload, census_)) {
      Note(absl::StrCat("  ", workload.ToString(), " completed during the set-up"));
    }
  }
}

absl::StatusOr<bool> Referee::Await(absl::FunctionRef<bool()> done, absl::Duration limit) {
  const absl::Time deadline = Now() + limit;
  // Most of what happens on a stage changes nothing here, and `done` may look at every pod.
  const auto is_over = [&] {
    if (!std::exchange(unasked_, false)) return false;
    Check();
    return has_failed() || !undecided_.ok() || done();
  };
  while (true) {
    unasked_ = true;
    const absl::Duration span =
        std::clamp(deadline - Now(), absl::ZeroDuration(), kLongestUnaskedWait);
    const absl::StatusOr<bool> over = stage_.RunUntil(is_over, span);
    if (!over.ok()) return over.status();
    if (!undecided_.ok()) return undecided_;
    if (*over || Now() >= deadline) return *over;
  }
}

absl::Status Referee::Pass(absl::Duration span) {
  return Await([] { return false; }, span).status();
}

void Referee::Announce(absl::string_view what) {
  print_(absl::StrFormat("%9s  %s\n", "set-up", what));
}

void Referee::Note(absl::string_view what) {
  if (!is_running()) return;
  const std::string line = absl::StrFormat("%8.3fs  %s\n", absl::ToDoubleSeconds(elapsed()), what);
  outcome_.timeline += line;
  print_(line);
}

void Referee::OnChange(const ObjectPtr& before, const ObjectPtr& after) {
  if (!evidence_.Apply(before, after, Now())) return;
  unasked_ = true;
  if (!is_running()) return;
  if (const std::optional<std::string> news = Narrate(before, after)) Note("  " + *news);
  unchecked_ = true;
  Check();
}

void Referee::OnFault(const v1::Fault& fault) {
  evidence_.OnFault(fault);
  unchecked_ = true;
}

void Referee::OnHeal(const v1::Fault& fault) {
  evidence_.OnHeal(fault, Now());
  unchecked_ = true;
}

void Referee::Score(const inspect::Ref& workload) {
  if (!is_running()) return;
  const std::optional<int> wanted = census_.Wanted(workload);
  if (wanted) {
    const int ready = census_.Ready(workload);
    auto& curve = outcome_.curves[workload];
    if (curve.empty() || curve.back().second != ready) curve.emplace_back(elapsed(), ready);
    outcome_.workloads[workload].Observe(ready, *wanted, stage_.Now());
  } else if (const auto deleted = outcome_.workloads.find(workload);
             deleted != outcome_.workloads.end()) {
    outcome_.curves[workload].emplace_back(elapsed(), 0);
    deleted->second.Observe(0, 0, stage_.Now());
  }
}

void Referee::Hold(const std::vector<Expectation>& expectations) {
  Check();
  evidence_.EndLapses();
  held_.push_back(&expectations);
  unchecked_ = true;
  Check();
}

void Referee::Check() {
  if (!stage_.is_coherent()) return;
  if (is_running() && std::exchange(unchecked_, false)) CheckHeld();
  evidence_.Advance(Now());
}

void Referee::CheckHeld() {
  for (const std::vector<Expectation>* expectations : held_) {
    for (const Expectation& expectation : *expectations) {
      if (const std::optional<std::string> why = WhyUnjudgeable(expectation, evidence_)) {
        undecided_ = CannotTell(expectation, *why);
        return;
      }
      const std::optional<std::string> why_not = expectation.WhyNot(evidence_);
      if (!why_not) continue;
      // Nobody knows when a restart that is reported late took place.
      const int late = expectation.max_restarts ? 0 : evidence_.CountLateLapses();
      if (late > 0 && expectations != held_.front()) {
        undecided_ =
            CannotTell(expectation,
                       "a pod restarted unobserved, perhaps before this step; let a second "
                       "pass between the heal and the step");
      } else if (late > 1) {
        undecided_ = CannotTell(expectation, "several pods restarted unobserved, perhaps at once");
      } else {
        Fail(expectation, "expected that always", *why_not);
      }
      return;
    }
  }
}

void Referee::Fail(const Expectation& expectation, absl::string_view claim,
                   absl::string_view why_not) {
  if (has_failed()) return;
  const inspect::Ref& subject = expectation.subject.ref;
  if (TemplateFieldOf(*subject.kind) != 0) {
    culprit_ = census_.Find(subject);
    scene_ = census_.objects();
  }
  const std::vector<ObjectPtr> pods = expectation.max_running
                                          ? RunningPods(expectation.subject, evidence_)
                                          : expectation.subject.Pods(census_);
  Fail({absl::StrFormat("%s: %s %s, but at %.3fs %s", expectation.where, claim,
                        expectation.ToString(), absl::ToDoubleSeconds(elapsed()), why_not),
        ListPods(pods, evidence_)});
}

void Referee::Fail(Outcome::Failure failure) {
  if (has_failed()) return;
  Note("FAILED");
  outcome_.length = elapsed();
  outcome_.failure = std::move(failure);
}

std::string Referee::Explain(const ObjectPtr& workload, const inspect::Dump& scene) {
  if (workload == nullptr || &workload->kind() == &kinds::kPod) return "";
  if (inspect::IsSettled(*workload)) return "";
  const auto explain = [&](const ObjectPtr& pod) { return stage_.Explain(pod->key()); };
  return "\n" + inspect::ExplainWorkload(*workload, scene, explain).ToText();
}

absl::StatusOr<Outcome> Referee::Finish() {
  if (!undecided_.ok()) return undecided_;
  started_ = false;
  outcome_.remarks = RemarkOnSimulation(outcome_.workloads, evidence_);
  if (outcome_.failure) {
    outcome_.failure->details += Explain(culprit_, scene_);
  } else {
    outcome_.length = elapsed();
    outcome_.remarks.merge(RemarkOnShortfalls(outcome_.workloads, evidence_));
  }
  return std::move(outcome_);
}

}  // namespace pinnace::drill
