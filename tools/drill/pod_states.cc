#include "tools/drill/pod_states.h"

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>
#include <absl/types/span.h>

#include "libs/text/table.h"
#include "libs/views/pod_status.h"
#include "pinnace/v1/pod.pb.h"
#include "tools/inspect/pod_state.h"

namespace pinnace::drill {
namespace {

constexpr size_t kMaxPodsShown = 20;

// Returns why the pod's first waiting container waits, such as "ErrImagePull", or "" if none waits.
std::string WaitingReasonOf(const Object& pod) {
  const auto status = Object::Parsed<v1::PodStatus>(pod.status_bytes());
  for (const auto* list : {&status.init_container_statuses(), &status.container_statuses()}) {
    for (const v1::ContainerStatus& container : *list) {
      if (container.state().has_waiting()) return container.state().waiting().reason();
    }
  }
  return "";
}

}  // namespace

std::string DescribePodState(const Object& pod, const ClusterState& state) {
  const inspect::WorkloadIndex& index = state.index();
  const ObjectPtr& stored = index.Find(inspect::RefTo(pod));
  if (stored == nullptr || stored->uid() != pod.uid()) return "deleted, unknown to its node";
  if (index.IsServing(pod)) return "ready";
  if (pod.terminating()) return "terminating";
  if (HasEnded(pod)) return std::string(PhaseOf(pod));
  if (index.IsDown(pod.node_name())) return "on a node that is down";
  if (state.IsStale(pod)) return "not restarted since its node was stopped";
  if (const std::optional<std::string> why = inspect::WhyUnschedulable(pod)) {
    return "Pending: " + *why;
  }
  if (IsPodReady(pod)) return "not ready while a container restarted";
  const std::string reason = WaitingReasonOf(pod);
  return absl::StrCat(PhaseOf(pod), ", ", reason.empty() ? "not ready" : reason);
}

std::string ListPods(std::vector<ObjectPtr> pods, const ClusterState& state) {
  if (pods.size() > kMaxPodsShown) {
    absl::c_stable_partition(pods,
                             [&](const ObjectPtr& pod) { return !state.index().IsServing(*pod); });
  }
  Table table;
  for (const ObjectPtr& pod : absl::MakeSpan(pods).subspan(0, kMaxPodsShown)) {
    table.Add({std::string(pod->name()),
               pod->node_name().empty() ? "-" : std::string(pod->node_name()),
               DescribePodState(*pod, state)});
  }
  std::string text = table.Take("  ");
  if (pods.size() > kMaxPodsShown) {
    absl::StrAppend(&text, "  and ", pods.size() - kMaxPodsShown, " more\n");
  }
  return text;
}

}  // namespace pinnace::drill
