#include "tools/drill/doubt.h"

#include <utility>

#include <absl/functional/function_ref.h>
#include <absl/strings/str_cat.h>

#include "libs/object/well_known.h"
#include "libs/views/node.h"
#include "libs/views/pod_status.h"
#include "tools/drill/expectation_dependencies.h"
#include "tools/drill/simulation_limits.h"

namespace pinnace::drill {
namespace {

// Returns the first doubt about a pod that the expectation counts, unless the pods that raise no
// doubt are enough to meet the expectation.
std::optional<Doubt> DoubtAboutPods(
    const Expectation& expectation, const inspect::WorkloadIndex& index,
    absl::FunctionRef<std::optional<Doubt>(const Object& pod)> doubt_about) {
  const bool needs_every_pod = DependsOnEveryPod(expectation);
  std::optional<Doubt> first;
  int surely_ready = 0;
  for (const ObjectPtr& pod : expectation.subject.Pods(index)) {
    if (HasEnded(*pod) || (pod->terminating() && !expectation.max_restarts)) continue;
    std::optional<Doubt> doubt = doubt_about(*pod);
    if (doubt && needs_every_pod) return doubt;
    if (!doubt && index.IsServing(*pod)) ++surely_ready;
    if (!first) first = std::move(doubt);
  }
  return surely_ready >= expectation.min_ready.value_or(0) ? std::nullopt : first;
}

std::optional<Doubt> DoubtIfYetToReport(absl::string_view node, const ClusterState& state,
                                        absl::Time now) {
  if (!state.HasYetToReport(node, now)) return std::nullopt;
  return Doubt{absl::StrCat(NodeTarget(node), " has not been heard from again")};
}

// Returns a doubt if something may have happened to the pod that its node has not reported.
std::optional<Doubt> DoubtIfUnreported(const Expectation& expectation, const Object& pod,
                                       const ClusterState& state, absl::Time now) {
  const absl::string_view node = pod.node_name();
  if (state.SilenceOfNode(node) == nullptr) {
    if (std::optional<Doubt> doubt = DoubtIfYetToReport(node, state, now)) return doubt;
    if (state.IsStale(pod)) {
      return Doubt{absl::StrCat("the status of ", inspect::RefTo(pod).ToString(),
                                " is from before its node was stopped")};
    }
  }
  const v1::Fault* hiding_fault = state.FaultHidingExitsOn(node);
  const bool hidden = hiding_fault != nullptr || state.IsCatchingUp(node, now);
  if (!hidden || !DependsOnExits(expectation) || !MayExit(pod, state)) return std::nullopt;
  if (hiding_fault == nullptr) {
    return Doubt{absl::StrCat(NodeTarget(node), " is behind after a delay")};
  }
  return Doubt{absl::StrCat(Describe(*hiding_fault), ", so nobody sees what ",
                            inspect::RefTo(pod).ToString(), " does"),
               "heal: " + hiding_fault->target()};
}

// Returns a doubt if the node is silent and the cluster has not noticed. The cluster has noticed
// once neither the node nor `pod` is Ready. `pod` may be null.
std::optional<Doubt> DoubtIfUnnoticed(absl::string_view node, const Object* pod,
                                      const ClusterState& state) {
  const v1::Fault* silence = state.SilenceOfNode(node);
  if (silence == nullptr) return std::nullopt;
  const ObjectPtr& object = state.index().objects().Of(kinds::kNode).Find("", node);
  if (object == nullptr) return std::nullopt;
  if (!IsNodeReady(*object) && (pod == nullptr || !IsPodReady(*pod))) return std::nullopt;
  Doubt doubt{"the cluster has not noticed that " + Describe(*silence)};
  if (const v1::Fault* outage = state.SilenceOfTarget(kControllerManagerName)) {
    absl::StrAppend(&doubt.why, ", as the ", Describe(*outage));
    doubt.remedy = "heal: " + outage->target();
  }
  return doubt;
}

std::optional<Doubt> DoubtIfOutage(const ClusterState& state) {
  const v1::Fault* outage = state.SilenceOfTarget(kApiServerName);
  if (outage == nullptr) return std::nullopt;
  return Doubt{absl::StrCat("the ", Describe(*outage), ", so nobody sees what happens"),
               "heal: " + outage->target()};
}

}  // namespace

std::optional<Doubt> WhyUnobserved(const Expectation& expectation, const ClusterState& state,
                                   absl::Time now) {
  if (std::optional<Doubt> outage = DoubtIfOutage(state)) return outage;
  if (expectation.ready) return DoubtIfYetToReport(expectation.subject.ref.key.name, state, now);
  return DoubtAboutPods(expectation, state.index(), [&](const Object& pod) {
    return DoubtIfUnreported(expectation, pod, state, now);
  });
}

std::optional<Doubt> WhyDoubtful(const Expectation& expectation, const ClusterState& state,
                                 absl::Time now) {
  if (std::optional<Doubt> outage = DoubtIfOutage(state)) return outage;
  if (expectation.ready) {
    const std::string& node = expectation.subject.ref.key.name;
    const std::optional<Doubt> unnoticed = DoubtIfUnnoticed(node, nullptr, state);
    return unnoticed ? unnoticed : DoubtIfYetToReport(node, state, now);
  }
  return DoubtAboutPods(expectation, state.index(), [&](const Object& pod) {
    const std::optional<Doubt> unnoticed = DoubtIfUnnoticed(pod.node_name(), &pod, state);
    return unnoticed ? unnoticed : DoubtIfUnreported(expectation, pod, state, now);
  });
}

}  // namespace pinnace::drill
