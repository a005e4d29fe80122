#include "tools/drill/expectation_dependencies.h"

#include "libs/views/pod_status.h"

namespace pinnace::drill {
namespace {

bool IsOfJob(const Expectation& expectation) {
  return expectation.subject.ref.kind == &kinds::kJob;
}

}  // namespace

bool DependsOnEveryPod(const Expectation& expectation) {
  return expectation.max_pods || expectation.max_running || expectation.max_per_node ||
         expectation.max_per_zone || expectation.settled == true || DependsOnExits(expectation);
}

bool DependsOnExits(const Expectation& expectation) {
  return expectation.max_restarts || expectation.phase ||
         (IsOfJob(expectation) && expectation.settled == false);
}

bool DependsOnFinishing(const Expectation& expectation) {
  if (expectation.phase && expectation.phase != kPending) return true;
  if (expectation.max_running || expectation.max_pods == 0) return true;
  // A selector is exempt, as it often matches a finished Job's pods as well as the pods that are
  // meant to be ready.
  if (expectation.min_ready > 0 && !expectation.subject.selector) return true;
  return IsOfJob(expectation) && expectation.settled;
}

Expectation PartThatNodesReport(Expectation expectation) {
  expectation.max_pods.reset();
  expectation.max_per_node.reset();
  expectation.max_per_zone.reset();
  if (expectation.settled == false && !IsOfJob(expectation)) expectation.settled.reset();
  return expectation;
}

}  // namespace pinnace::drill
