#include "tools/drill/doubt.h"

#include <absl/functional/function_ref.h>

#include "libs/object/well_known.h"
#include "libs/views/node.h"
#include "libs/views/pod_status.h"
#include "tools/drill/dependence.h"
#include "tools/drill/simulation_limits.h"

namespace pinnace::drill {
namespace {

// The first doubt about a pod that the expectation counts, unless the other pods meet the
// expectation.
std::optional<Doubt> DoubtAboutPods(
    const Expectation& expectation, const inspect::Census& census,
    absl::FunctionRef<std::optional<Doubt>(const Object& pod)> doubt_about) {
  const bool needs_every_pod = DependsOnEveryPod(expectation);
  std::optional<Doubt> first;
  int surely_ready = 0;
  for (const ObjectPtr& pod : expectation.subject.Pods(census)) {
    if (HasEnded(*pod) || (pod->terminating() && !expectation.max_restarts)) continue;
    std::optional<Doubt> doubt = doubt_about(*pod);
    if (doubt && needs_every_pod) return doubt;
    if (!doubt && census.Serves(*pod)) ++surely_ready;
    if (!first) first = std::move(doubt);
  }
  return surely_ready >= expectation.min_ready.value_or(0) ? std::nullopt : first;
}

std::optional<Doubt> DoubtIfAwaited(absl::string_view node, const Evidence& evidence,
                                    absl::Time now) {
  if (!evidence.IsAwaited(node, now)) return std::nullopt;
  return Doubt{absl::StrCat(NodeTarget(node), " has not been heard from again")};
}

std::optional<Doubt> DoubtIfUnreported(const Expectation& expectation, const Object& pod,
                                       const Evidence& evidence, absl::Time now) {
  const absl::string_view node = pod.node_name();
  if (evidence.SilenceOf(node) == nullptr) {
    if (std::optional<Doubt> awaited = DoubtIfAwaited(node, evidence, now)) return awaited;
    if (evidence.IsStale(pod)) {
      return Doubt{absl::StrCat("the status of ", inspect::RefTo(pod).ToString(),
                                " is from before its node was stopped")};
    }
  }
  const v1::Fault* screen = evidence.ScreenOf(node);
  const bool hidden = screen != nullptr || evidence.IsCatchingUp(node, now);
  if (!hidden || !DependsOnExits(expectation) || !MayExit(pod, evidence)) return std::nullopt;
  if (screen == nullptr) return Doubt{absl::StrCat(NodeTarget(node), " is behind after a delay")};
  return Doubt{absl::StrCat(Describe(*screen), ", so nobody sees what ",
                            inspect::RefTo(pod).ToString(), " does"),
               "heal: " + screen->target()};
}

// The cluster has noticed once neither the node nor `pod`, which may be null, is Ready.
std::optional<Doubt> DoubtIfUnnoticed(absl::string_view node, const Object* pod,
                                      const Evidence& evidence) {
  const v1::Fault* silence = evidence.SilenceOf(node);
  if (silence == nullptr) return std::nullopt;
  const ObjectPtr& object = evidence.census().objects().Of(kinds::kNode).Find("", node);
  if (object == nullptr) return std::nullopt;
  if (!IsNodeReady(*object) && (pod == nullptr || !IsPodReady(*pod))) return std::nullopt;
  Doubt doubt{"the cluster has not noticed that " + Describe(*silence)};
  if (const v1::Fault* absent = evidence.SilenceOfTarget(kControllerManagerName)) {
    absl::StrAppend(&doubt.why, ", as the ", Describe(*absent));
    doubt.remedy = "heal: " + absent->target();
  }
  return doubt;
}

std::optional<Doubt> DoubtIfOutage(const Evidence& evidence) {
  const v1::Fault* outage = evidence.SilenceOfTarget(kApiServerName);
  if (outage == nullptr) return std::nullopt;
  return Doubt{absl::StrCat("the ", Describe(*outage), ", so nobody sees what happens"),
               "heal: " + outage->target()};
}

}  // namespace

std::optional<Doubt> WhyUnobserved(const Expectation& expectation, const Evidence& evidence,
                                   absl::Time now) {
  if (std::optional<Doubt> outage = DoubtIfOutage(evidence)) return outage;
  if (expectation.ready) return DoubtIfAwaited(expectation.subject.ref.key.name, evidence, now);
  return DoubtAboutPods(expectation, evidence.census(), [&](const Object& pod) {
    return DoubtIfUnreported(expectation, pod, evidence, now);
  });
}

std::optional<Doubt> WhyDoubtful(const Expectation& expectation, const Evidence& evidence,
                                 absl::Time now) {
  if (std::optional<Doubt> outage = DoubtIfOutage(evidence)) return outage;
  if (expectation.ready) {
    const std::string& node = expectation.subject.ref.key.name;
    const std::optional<Doubt> unnoticed = DoubtIfUnnoticed(node, nullptr, evidence);
    return unnoticed ? unnoticed : DoubtIfAwaited(node, evidence, now);
  }
  return DoubtAboutPods(expectation, evidence.census(), [&](const Object& pod) {
    const std::optional<Doubt> unnoticed = DoubtIfUnnoticed(pod.node_name(), &pod, evidence);
    return unnoticed ? unnoticed : DoubtIfUnreported(expectation, pod, evidence, now);
  });
}

}  // namespace pinnace::drill
