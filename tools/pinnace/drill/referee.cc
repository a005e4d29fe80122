#include "tools/pinnace/drill/referee.h"

#include <absl/strings/str_format.h>

#include "libs/api/pod_phase.h"
#include "libs/api/workloads.h"
#include "tools/pinnace/drill/narration.h"
#include "tools/pinnace/explain/workload.h"
#include "tools/pinnace/objects/output.h"

namespace pinnace::drill {
namespace {

constexpr size_t kMostPodsShown = 20;

std::string StateOf(const Object& pod, const Census& census) {
  if (census.Serves(pod)) return "ready";
  if (pod.terminating()) return "terminating";
  if (census.IsDown(pod.node_name())) return "on a node that is down";
  if (const std::optional<std::string> why = WhyUnschedulable(pod)) return "Pending: " + *why;
  return absl::StrCat(PhaseOf(pod), HasEnded(pod) ? "" : ", not ready");
}

std::string ListPods(std::vector<ObjectPtr> pods, const Census& census) {
  if (pods.size() > kMostPodsShown) {
    absl::c_stable_partition(pods, [&](const ObjectPtr& pod) { return !census.Serves(*pod); });
  }
  Table table;
  for (const ObjectPtr& pod : absl::MakeSpan(pods).subspan(0, kMostPodsShown)) {
    table.Add({std::string(pod->name()),
               pod->node_name().empty() ? "-" : std::string(pod->node_name()),
               StateOf(*pod, census)});
  }
  std::string text = table.Take("  ");
  if (pods.size() > kMostPodsShown)
    absl::StrAppend(&text, "  and ", pods.size() - kMostPodsShown, " more\n");
  return text;
}

}  // namespace

Referee::Referee(Stage& stage, Printer print) : stage_(stage), print_(std::move(print)) {
  census_.OnChange([this](const Ref& workload) { Score(workload); });
  stage.Observe(std::bind_front(&Referee::OnChange, this));
}

void Referee::StartClock() {
  started_ = true;
  start_ = stage_.Now();
  for (const Ref& workload : census_.Workloads()) {
    Score(workload);
    if (const std::optional<int> wanted = census_.Wanted(workload)) {
      Note(absl::StrCat("  ", workload.ToString(), " has ", census_.Ready(workload), " of ",
                        *wanted, " ready"));
    }
  }
}

void Referee::Note(absl::string_view what) {
  if (!is_running()) return;
  const std::string line = absl::StrFormat("%8.3fs  %s\n", absl::ToDoubleSeconds(elapsed()), what);
  outcome_.timeline += line;
  print_(line);
}

void Referee::OnChange(const ObjectPtr& before, const ObjectPtr& after) {
  if (!census_.Apply(before, after) || !is_running()) return;
  if (const std::optional<std::string> news = Narrate(before, after)) Note("  " + *news);
  unchecked_ = true;
  Check();
}

void Referee::SetDown(const std::string& node, bool down) {
  census_.SetDown(node, down);
  unchecked_ = true;
}

void Referee::Score(const Ref& workload) {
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
  held_.push_back(&expectations);
  unchecked_ = true;
  Check();
}

void Referee::Check() {
  if (!is_running() || !stage_.is_coherent() || !std::exchange(unchecked_, false)) return;
  for (const std::vector<Expectation>* expectations : held_) {
    for (const Expectation& expectation : *expectations) {
      if (const std::optional<std::string> why_not = expectation.WhyNot(census_)) {
        return Fail(expectation, "expected that always", *why_not);
      }
    }
  }
}

void Referee::Fail(const Expectation& expectation, absl::string_view claim,
                   absl::string_view why_not) {
  if (has_failed()) return;
  const Ref& subject = expectation.subject.ref;
  if (TemplateFieldOf(*subject.kind) != 0) {
    culprit_ = census_.Find(subject);
    scene_ = census_.objects();
  }
  Fail({absl::StrFormat("%s: %s %s, but at %.3fs %s", expectation.where, claim,
                        expectation.ToString(), absl::ToDoubleSeconds(elapsed()), why_not),
        ListPods(expectation.subject.Pods(census_), census_)});
}

void Referee::Fail(Outcome::Failure failure) {
  if (has_failed()) return;
  Note("FAILED");
  outcome_.length = elapsed();
  outcome_.failure = std::move(failure);
}

Outcome Referee::Finish() {
  if (!has_failed()) outcome_.length = elapsed();
  started_ = false;
  if (outcome_.failure && culprit_ != nullptr && !pinnace::IsSettled(*culprit_)) {
    const auto explain = [&](const ObjectPtr& pod) { return stage_.Explain(pod->key()); };
    absl::StrAppend(&outcome_.failure->details, "\n",
                    ExplainWorkload(*culprit_, scene_, explain).ToText());
  }
  return std::move(outcome_);
}

}  // namespace pinnace::drill
