#include "tools/drill/describe_change.h"

#include <absl/strings/str_cat.h>

#include "libs/views/node.h"
#include "libs/views/pod_status.h"
#include "tools/inspect/pod_state.h"
#include "tools/inspect/workload_index.h"

namespace pinnace::drill {
namespace {

std::string DescribeTermination(const Object& pod) {
  switch (inspect::DisruptionOf(pod)) {
    case inspect::Disruption::kPreemption:
      return "is preempted";
    case inspect::Disruption::kTaintEviction:
      return absl::StrCat("is evicted from ", pod.node_name());
    case inspect::Disruption::kApiEviction:
      return absl::StrCat("is drained from ", pod.node_name());
    case inspect::Disruption::kNone:
      break;
  }
  return "is being deleted";
}

// Returns the words that follow the pod's name, or "" if the change is not worth a line.
std::string DescribePodUpdate(const Object& before, const Object& after) {
  if (after.terminating()) return before.terminating() ? "" : DescribeTermination(after);
  if (before.node_name() != after.node_name()) {
    return absl::StrCat("is placed on ", after.node_name());
  }
  if (after.node_name().empty()) {
    const std::optional<std::string> why = inspect::WhyUnschedulable(after);
    if (!why || inspect::WhyUnschedulable(before)) return "";
    return "is Pending: " + *why;
  }
  if (HasEnded(after)) return HasEnded(before) ? "" : absl::StrCat("has ", PhaseOf(after));
  if (IsPodReady(before) == IsPodReady(after)) return "";
  if (!IsPodReady(after)) return "is not ready";
  const int restarts = inspect::TotalRestartsOf(after);
  return restarts == 0 ? "is ready" : absl::StrCat("is ready, after restart ", restarts);
}

// Returns the words that follow the node's name, or "" if the change is not worth a line.
std::string DescribeNodeUpdate(const Object& before, const Object& after) {
  if (IsNodeReady(before) == IsNodeReady(after)) return "";
  return IsNodeReady(after) ? "is Ready" : "is not Ready";
}

}  // namespace

std::optional<std::string> DescribeChange(const ObjectPtr& before, const ObjectPtr& after) {
  if (before == nullptr) return std::nullopt;
  std::string what;
  if (inspect::IsCustomOrDefinition(before->kind()) && after == nullptr) what = "is gone";
  if (&before->kind() == &kinds::kPod) {
    what = after == nullptr ? "is gone" : DescribePodUpdate(*before, *after);
  } else if (&before->kind() == &kinds::kNode && after != nullptr) {
    what = DescribeNodeUpdate(*before, *after);
  }
  if (what.empty()) return std::nullopt;
  return absl::StrCat(inspect::RefTo(*before).ToString(), " ", what);
}

}  // namespace pinnace::drill
