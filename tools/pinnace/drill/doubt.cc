#include "tools/pinnace/drill/doubt.h"

#include <absl/functional/function_ref.h>

#include "libs/api/node_readiness.h"
#include "libs/api/pod_phase.h"
#include "tools/pinnace/drill/simulation_limits.h"

namespace pinnace::drill {
namespace {

// Whether one pod in doubt puts the expectation in doubt. A lower bound can do without it.
bool RestsOnEveryPod(const Expectation& expectation) {
  return expectation.max_pods || expectation.max_running || expectation.max_per_node ||
         expectation.max_per_zone || expectation.max_restarts || expectation.phase ||
         expectation.settled == true;
}

// The first doubt about a live pod of the subject, unless the other pods meet the expectation.
std::optional<Doubt> DoubtAboutPods(
    const Expectation& expectation, const Census& census,
    absl::FunctionRef<std::optional<Doubt>(const Object& pod)> doubt_about) {
  std::optional<Doubt> first;
  int surely_ready = 0;
  for (const ObjectPtr& pod : expectation.subject.Pods(census)) {
    if (pod->terminating() || HasEnded(*pod)) continue;
    std::optional<Doubt> doubt = doubt_about(*pod);
    if (!doubt && census.Serves(*pod)) ++surely_ready;
    if (!first) first = std::move(doubt);
  }
  const bool others_suffice =
      !RestsOnEveryPod(expectation) && surely_ready >= expectation.min_ready.value_or(0);
  return others_suffice ? std::nullopt : first;
}

std::optional<Doubt> DoubtIfAwaited(absl::string_view node, const Evidence& evidence,
                                    absl::Time now) {
  if (!evidence.IsAwaited(node, now)) return std::nullopt;
  return Doubt{absl::StrCat(NodeTarget(node), " has not been heard from again")};
}

std::optional<Doubt> DoubtIfUnreported(const Expectation& expectation, const Object& pod,
                                       const Evidence& evidence, absl::Time now) {
  const v1::Fault* silence = evidence.SilenceOf(pod.node_name());
  if (silence == nullptr) {
    if (!evidence.IsStale(pod)) return DoubtIfAwaited(pod.node_name(), evidence, now);
    return Doubt{absl::StrCat("the status of ", RefTo(pod).ToString(),
                              " is from before its node was stopped")};
  }
  const bool sees_exits = expectation.max_restarts || expectation.phase == kRunning;
  if (silence->type() != v1::Fault::PARTITION || !sees_exits || !MayExit(pod, evidence)) {
    return std::nullopt;
  }
  return Doubt{
      absl::StrCat(Describe(*silence), ", so nobody sees what ", RefTo(pod).ToString(), " does"),
      "heal: " + silence->target()};
}

// The cluster has noticed once neither the node nor `pod`, which may be null, is Ready.
std::optional<Doubt> DoubtIfUnnoticed(absl::string_view node, const Object* pod,
                                      const Evidence& evidence) {
  const v1::Fault* silence = evidence.SilenceOf(node);
  if (silence == nullptr) return std::nullopt;
  const ObjectPtr& object = evidence.census().objects().Of(kinds::kNode).Find("", node);
  if (object == nullptr) return std::nullopt;
  if (!IsNodeReady(*object) && (pod == nullptr || !IsPodReady(*pod))) return std::nullopt;
  return Doubt{"the cluster has not noticed that " + Describe(*silence)};
}

std::optional<Doubt> DoubtIfOutage(const Evidence& evidence) {
  const v1::Fault* outage = evidence.Outage();
  if (outage == nullptr) return std::nullopt;
  return Doubt{absl::StrCat("the ", Describe(*outage), ", so nobody sees what happens"),
               "heal: " + outage->target()};
}

}  // namespace

bool RestsOnContainers(const Expectation& expectation) {
  return expectation.min_ready || expectation.max_restarts || expectation.phase == kRunning ||
         expectation.settled == true;
}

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
