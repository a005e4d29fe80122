#include "tools/drill/set_up.h"

#include <algorithm>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include "libs/object/well_known.h"
#include "libs/views/jobs.h"
#include "libs/views/node.h"
#include "libs/views/pod_status.h"
#include "pinnace/v1/node.pb.h"
#include "pinnace/v1/pod.pb.h"
#include "tools/drill/pod_states.h"
#include "tools/inspect/pod_state.h"

namespace pinnace::drill {
namespace {

constexpr absl::Duration kTimeToRegister = absl::Minutes(2);
// How often a set-up that is not ready is reviewed, to see whether waiting can still help.
constexpr absl::Duration kReviewPeriod = absl::Seconds(5);

// How far a workload of the set-up has come, from the best to the worst.
enum class Readiness { kReady, kUnschedulable, kUnderWay, kFailed };

// Returns the step's expectations, or null if it is not a step that expects something.
const std::vector<Expectation>* ExpectationsOf(const Step& step) {
  if (const auto* eventually = std::get_if<Eventually>(&step.action)) {
    return &eventually->expectations;
  }
  const auto* always = std::get_if<Always>(&step.action);
  return always != nullptr ? &always->expectations : nullptr;
}

// Whether the scheduler has found no node for the pod, or the pod is for another scheduler.
bool IsUnschedulable(const Object& pod) {
  if (!pod.node_name().empty()) return false;
  return inspect::WhyUnschedulable(pod) ||
         Object::Parsed<v1::PodSpec>(pod.spec_bytes()).scheduler_name() != kDefaultScheduler;
}

// Tells whether each workload is ready for the drill to begin.
class ReadinessCheck {
 public:
  ReadinessCheck(const Drill& drill, const ClusterState& state)
      : state_(state), index_(state.index()), may_stay_pending_(drill.may_stay_pending) {
    AddExemptions(drill.always, /*from_the_start=*/true);
    for (const Step& step : drill.steps) {
      if (const std::vector<Expectation>* expectations = ExpectationsOf(step)) {
        AddExemptions(*expectations, /*from_the_start=*/&step == &drill.steps.front());
      }
    }
  }

  Readiness ReadinessOf(const inspect::ObjectRef& workload) const {
    const ObjectPtr object = state_.FindEvenIfExpired(workload);
    if (object == nullptr) return Readiness::kReady;
    if (workload.kind == &kinds::kPod) {
      if (PhaseOf(*object) == kFailed) return ReadinessOfFailed(workload);
      if (HasEnded(*object) || index_.IsServing(*object)) return Readiness::kReady;
    } else if (IsSettled(workload, state_)) {
      return Readiness::kReady;
    } else if (workload.kind == &kinds::kJob) {
      const auto job = object->As<v1::Job>();
      if (FinishTimeOf(job.status())) return ReadinessOfFailed(workload);
      if (job.spec().suspend()) return Readiness::kReady;
    }
    return ReadinessOfPods(workload);
  }

 private:
  // Notes the subjects that may be Pending or may fail, because the expectations allow for those
  // phases.
  void AddExemptions(const std::vector<Expectation>& expectations, bool from_the_start) {
    for (const Expectation& each : expectations) {
      if (from_the_start && each.phase == kPending) may_stay_pending_.push_back(each.subject);
      if (each.phase || each.settled) may_fail_.push_back(each.subject);
    }
  }

  Readiness ReadinessOfFailed(const inspect::ObjectRef& workload) const {
    const std::vector<ObjectPtr> pods = index_.PodsOf(workload);
    const auto covers = [&](const Subject& subject) {
      const auto includes = [&](const ObjectPtr& pod) { return subject.Includes(*pod); };
      return subject.ref == workload || absl::c_any_of(pods, includes);
    };
    return absl::c_any_of(may_fail_, covers) ? Readiness::kReady : Readiness::kFailed;
  }

  // Returns the readiness of a workload that is not settled, from the states of its pods.
  Readiness ReadinessOfPods(const inspect::ObjectRef& workload) const {
    bool any_pending = false;
    bool all_allowed = true;
    for (const ObjectPtr& pod : index_.PodsOf(workload)) {
      if (HasEnded(*pod) || (index_.IsServing(*pod) && workload.kind != &kinds::kJob)) continue;
      if (!IsUnschedulable(*pod)) return Readiness::kUnderWay;
      any_pending = true;
      const auto includes_pod = [&](const Subject& subject) { return subject.Includes(*pod); };
      if (absl::c_none_of(may_stay_pending_, includes_pod)) all_allowed = false;
    }
    if (!any_pending) return Readiness::kUnderWay;
    return all_allowed ? Readiness::kReady : Readiness::kUnschedulable;
  }

  const ClusterState& state_;
  const inspect::WorkloadIndex& index_;
  std::vector<Subject> may_stay_pending_;
  std::vector<Subject> may_fail_;
};

absl::Status SetUpError(const inspect::ObjectRef& workload, Readiness readiness, const Drill& drill,
                        Monitor& monitor) {
  std::string problem;
  if (readiness == Readiness::kFailed) {
    problem = "has failed";
  } else if (readiness == Readiness::kUnschedulable) {
    problem = "has pods that fit on no node; if that is meant, name it under mayStayPending";
  } else {
    problem = absl::StrCat(workload.kind == &kinds::kJob ? "has not finished" : "is not ready",
                           " after ", absl::FormatDuration(drill.set_up_within),
                           "; raise setUpWithin if it needs longer, or apply it in a step if the "
                           "faults should not wait for it");
  }
  const ClusterState& state = monitor.state();
  std::string message =
      absl::StrCat(drill.where, ": the drill cannot begin, as ", workload.ToString(), " ", problem,
                   "\n", ListPods(state.index().PodsOf(workload), state),
                   monitor.Explain(state.FindEvenIfExpired(workload), state.index().objects()));
  absl::StripTrailingAsciiWhitespace(&message);
  return absl::FailedPreconditionError(message);
}

}  // namespace

absl::Status AwaitNodes(const Drill& drill, Monitor& monitor) {
  const auto is_up = [&](const v1::Node& node) {
    const ObjectPtr stored =
        monitor.state().index().Find({&kinds::kNode, {.name = node.metadata().name()}});
    return stored != nullptr && TakesPods(*stored);
  };
  const absl::StatusOr<bool> up = monitor.Await(
      [&] { return absl::c_all_of(drill.cluster_spec.nodes, is_up); }, kTimeToRegister);
  if (!up.ok() || *up) return up.status();
  return absl::DeadlineExceededError("the drill's nodes have not become Ready");
}

absl::Status AwaitWorkloads(const Drill& drill, Monitor& monitor) {
  const ReadinessCheck check(drill, monitor.state());
  const std::vector<inspect::ObjectRef> workloads = monitor.state().index().Workloads();
  const auto readiness_of = [&](const inspect::ObjectRef& workload) {
    return check.ReadinessOf(workload);
  };
  // One workload can preempt another, so all must be ready at once. To stay cheap, each pass starts
  // with the workload that was not ready in the last pass.
  size_t next = 0;
  const auto all_ready = [&] {
    for (size_t seen = 0; seen < workloads.size(); ++seen) {
      if (readiness_of(workloads[next]) != Readiness::kReady) return false;
      next = (next + 1) % workloads.size();
    }
    return true;
  };

  std::optional<Readiness> at_last_review;
  for (absl::Duration left = drill.set_up_within;; left -= kReviewPeriod) {
    const absl::StatusOr<bool> ready = monitor.Await(all_ready, std::min(left, kReviewPeriod));
    if (!ready.ok() || *ready || all_ready()) return ready.status();
    const inspect::ObjectRef& worst = *std::ranges::max_element(workloads, {}, readiness_of);
    const Readiness readiness = readiness_of(worst);
    const bool stays_unschedulable =
        readiness == Readiness::kUnschedulable && at_last_review == readiness;
    if (readiness == Readiness::kFailed || stays_unschedulable || left <= kReviewPeriod) {
      return SetUpError(worst, readiness, drill, monitor);
    }
    if (!at_last_review) monitor.LogSetUp("waiting for " + worst.ToString());
    at_last_review = readiness;
  }
}

}  // namespace pinnace::drill
