#include "tools/drill/expectation.h"

#include <map>

#include <absl/algorithm/container.h>
#include <absl/functional/function_ref.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>

#include "libs/explain/workload.h"
#include "libs/object/well_known.h"
#include "libs/views/node.h"
#include "libs/views/pod_status.h"
#include "tools/inspect/pod_state.h"

namespace pinnace::drill {
namespace {

// What is the case instead of what is expected, or nothing if the condition holds.
using Violation = std::optional<std::string>;

// Checks that no node or zone has more than `most` of the pods. `domain_of` returns a pod's node or
// zone, or "" if the pod has none.
Violation CheckPodsPerDomain(const std::vector<ObjectPtr>& pods, std::optional<int> most,
                             absl::FunctionRef<absl::string_view(const Object&)> domain_of) {
  if (!most) return std::nullopt;
  std::map<absl::string_view, int> counts;
  for (const ObjectPtr& pod : pods) ++counts[domain_of(*pod)];
  for (const auto& [domain, count] : counts) {
    if (!domain.empty() && count > *most) return absl::StrCat(domain, " has ", count);
  }
  return std::nullopt;
}

Violation CheckPhase(const std::vector<ObjectPtr>& pods, const std::string& phase,
                     const ClusterState& state) {
  if (pods.empty()) return "there is no such pod";
  for (const ObjectPtr& pod : pods) {
    if (PhaseOf(*pod) != phase) return absl::StrCat(pod->name(), " is ", PhaseOf(*pod));
    if (state.IsStale(*pod)) return absl::StrCat(pod->name(), " died with its node");
  }
  return std::nullopt;
}

Violation CheckRestarts(const std::vector<ObjectPtr>& pods, const Expectation& expectation) {
  if (!expectation.min_restarts && !expectation.max_restarts) return std::nullopt;
  int restarts = 0;
  for (const ObjectPtr& pod : pods) restarts += inspect::TotalRestartsOf(*pod);
  const bool within = restarts >= expectation.min_restarts.value_or(0) &&
                      restarts <= expectation.max_restarts.value_or(restarts);
  if (within) return std::nullopt;
  return absl::StrCat("the restarts come to ", restarts);
}

bool MayBeRunning(const Object& pod, const ClusterState& state) {
  if (PhaseOf(pod) == kRunning) return !state.IsStale(pod);
  // A node that took the pod before it was cut off may have started it since.
  const v1::Fault* silence = state.SilenceOfNode(pod.node_name());
  const bool cut_off = silence != nullptr && silence->type() == v1::Fault::PARTITION;
  return cut_off && PhaseOf(pod) == kPending && HasStartTime(pod);
}

Violation CheckPods(const Expectation& expectation, const ClusterState& state) {
  if (expectation.max_running) {
    const auto running = std::ssize(RunningPods(expectation.subject, state));
    if (running > *expectation.max_running) return absl::StrCat("it has ", running, " running");
  }
  const inspect::WorkloadIndex& index = state.index();
  std::vector<ObjectPtr> pods = expectation.subject.Pods(index);
  if (Violation violation = CheckRestarts(pods, expectation)) return violation;
  std::erase_if(pods, [](const ObjectPtr& pod) { return pod->terminating(); });
  if (expectation.phase) {
    if (Violation violation = CheckPhase(pods, *expectation.phase, state)) return violation;
  }
  if (expectation.min_ready) {
    const auto ready =
        absl::c_count_if(pods, [&](const ObjectPtr& pod) { return index.IsServing(*pod); });
    if (ready < *expectation.min_ready) return absl::StrCat("it has ", ready, " ready");
  }
  std::erase_if(pods, [](const ObjectPtr& pod) { return HasEnded(*pod); });
  if (expectation.max_pods && std::ssize(pods) > *expectation.max_pods) {
    return absl::StrCat("it has ", pods.size());
  }
  if (Violation violation = CheckPodsPerDomain(pods, expectation.max_per_node,
                                               [](const Object& pod) { return pod.node_name(); })) {
    return violation;
  }
  return CheckPodsPerDomain(pods, expectation.max_per_zone, [&](const Object& pod) {
    const ObjectPtr& node = index.objects().Of(kinds::kNode).Find("", pod.node_name());
    return node != nullptr ? node->labels().Find(kZoneLabel).value_or("") : "";
  });
}

Violation CheckCustomOrDefinition(const Expectation& expectation, const ClusterState& state) {
  const ObjectPtr& object = state.index().Find(expectation.subject.ref);
  const bool should_exist = expectation.exists.value_or(true);
  if (object == nullptr) return should_exist ? Violation("it does not exist") : std::nullopt;
  if (!should_exist) {
    if (!object->terminating()) return "it exists";
    return "it is being deleted, and waits for " + WhatHoldsUpDeletion(*object);
  }
  const std::optional<Goal>& goal = expectation.condition;
  if (!goal || ProgressOf(*goal, *object) == Progress::kReached) return std::nullopt;
  return std::string(absl::StripSuffix(DescribeShortfall(*goal, *object), ".\n"));
}

}  // namespace

std::string Subject::ToString() const {
  if (!selector) return ref.ToString();
  const inspect::ObjectRef with_selector_as_name{
      ref.kind, {ref.key.ns, absl::StrCat("[", selector->ToString(), "]")}};
  return with_selector_as_name.ToString();
}

bool Subject::Includes(const Object& pod) const {
  if (selector) return pod.ns() == ref.key.ns && selector->Matches(pod.labels());
  return ref == inspect::RefTo(pod) || ref == inspect::WorkloadOf(pod);
}

std::vector<ObjectPtr> Subject::Pods(const inspect::WorkloadIndex& index) const {
  if (!selector) return index.PodsOf(ref);
  std::vector<ObjectPtr> pods = index.objects().Of(kinds::kPod).InNamespace(ref.key.ns);
  std::erase_if(pods, [&](const ObjectPtr& pod) { return !selector->Matches(pod->labels()); });
  return pods;
}

std::string Expectation::ToString() const {
  std::vector<std::string> parts;
  const auto add_bound = [&](const char* before, std::optional<int> number, const char* after) {
    if (number) parts.push_back(absl::StrCat(before, *number, after));
  };
  add_bound("has at least ", min_ready, " ready");
  add_bound("has at most ", max_pods, " in all");
  add_bound("has at most ", max_running, " running");
  add_bound("has at most ", max_per_node, " on a node");
  add_bound("has at most ", max_per_zone, " in a zone");
  add_bound("has a restart count of at least ", min_restarts, "");
  add_bound("has a restart count of at most ", max_restarts, "");
  if (phase) parts.push_back("is " + *phase);
  if (settled) parts.emplace_back(*settled ? "is settled" : "is not settled");
  if (ready) parts.emplace_back(*ready ? "is Ready" : "is not Ready");
  if (exists) parts.emplace_back(*exists ? "exists" : "does not exist");
  if (condition) parts.push_back("has " + condition->ToString());
  return absl::StrCat(subject.ToString(), " ", absl::StrJoin(parts, " and "));
}

std::optional<std::string> Expectation::WhyNot(const ClusterState& state) const {
  if (exists || condition) return CheckCustomOrDefinition(*this, state);
  if (ready) {
    const ObjectPtr& node = state.index().Find(subject.ref);
    const bool is_ready = node != nullptr && IsNodeReady(*node);
    if (is_ready == *ready) return std::nullopt;
    return *ready ? "it is not" : "it is";
  }
  if (settled && *settled != IsSettled(subject.ref, state)) {
    return *settled ? "it is not settled" : "it is settled";
  }
  return CheckPods(*this, state);
}

absl::Status CannotTell(const Expectation& expectation, absl::string_view why) {
  return absl::FailedPreconditionError(
      absl::StrCat(expectation.where, ": cannot tell whether ", expectation.ToString(), ": ", why));
}

std::vector<ObjectPtr> RunningPods(const Subject& subject, const ClusterState& state) {
  std::vector<ObjectPtr> pods = subject.Pods(state.index());
  for (const ObjectPtr& pod : state.LingeringPods()) {
    if (subject.Includes(*pod)) pods.push_back(pod);
  }
  std::erase_if(pods, [&](const ObjectPtr& pod) { return !MayBeRunning(*pod, state); });
  return pods;
}

bool IsSettled(const inspect::ObjectRef& workload, const inspect::WorkloadIndex& index) {
  const ObjectPtr& object = index.Find(workload);
  return object != nullptr && index.ReadyPods(workload) >= index.WantedPods(workload).value_or(0) &&
         pinnace::IsSettled(*object);
}

bool IsSettled(const inspect::ObjectRef& workload, const ClusterState& state) {
  if (workload.kind != &kinds::kJob) return IsSettled(workload, state.index());
  const ObjectPtr job = state.FindEvenIfExpired(workload);
  return job != nullptr && pinnace::IsSettled(*job);
}

}  // namespace pinnace::drill
