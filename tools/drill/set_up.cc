#include "tools/drill/set_up.h"

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>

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
// How often a set-up that is not ready is looked over, to see whether waiting can still help.
constexpr absl::Duration kReviewPeriod = absl::Seconds(5);

// From the best to the worst.
enum class Readiness { kReady, kNoRoom, kUnderWay, kFailed };

const std::vector<Expectation>* ExpectationsOf(const Step& step) {
  if (const auto* eventually = std::get_if<Eventually>(&step.action)) {
    return &eventually->expectations;
  }
  const auto* always = std::get_if<Always>(&step.action);
  return always != nullptr ? &always->expectations : nullptr;
}

bool IsUnschedulable(const Object& pod) {
  if (!pod.node_name().empty()) return false;
  return inspect::WhyUnschedulable(pod) ||
         Object::Parsed<v1::PodSpec>(pod.spec_bytes()).scheduler_name() != kDefaultScheduler;
}

class SetUp {
 public:
  SetUp(const Drill& drill, const ClusterState& state)
      : state_(state), index_(state.index()), may_pend_(drill.may_stay_pending) {
    TakeNoteOf(drill.always, /*from_the_start=*/true);
    for (const Step& step : drill.steps) {
      if (const std::vector<Expectation>* expectations = ExpectationsOf(step)) {
        TakeNoteOf(*expectations, /*from_the_start=*/&step == &drill.steps.front());
      }
    }
  }

  Readiness ReadinessOf(const inspect::ObjectRef& workload) const {
    const ObjectPtr object = state_.FindEvenIfExpired(workload);
    if (object == nullptr) return Readiness::kReady;
    if (workload.kind == &kinds::kPod) {
      if (PhaseOf(*object) == kFailed) return IfFailed(workload);
      if (HasEnded(*object) || index_.IsServing(*object)) return Readiness::kReady;
    } else if (IsSettled(workload, state_)) {
      return Readiness::kReady;
    } else if (workload.kind == &kinds::kJob) {
      const auto job = object->As<v1::Job>();
      if (FinishOf(job.status())) return IfFailed(workload);
      if (job.spec().suspend()) return Readiness::kReady;
    }
    return ReadinessOfPods(workload);
  }

 private:
  void TakeNoteOf(const std::vector<Expectation>& expectations, bool from_the_start) {
    for (const Expectation& each : expectations) {
      if (from_the_start && each.phase == kPending) may_pend_.push_back(each.subject);
      if (each.phase || each.settled) judged_.push_back(each.subject);
    }
  }

  Readiness IfFailed(const inspect::ObjectRef& workload) const {
    const std::vector<ObjectPtr> pods = index_.PodsOf(workload);
    const auto covers = [&](const Subject& subject) {
      const auto includes = [&](const ObjectPtr& pod) { return subject.Includes(*pod); };
      return subject.ref == workload || absl::c_any_of(pods, includes);
    };
    return absl::c_any_of(judged_, covers) ? Readiness::kReady : Readiness::kFailed;
  }

  // Of a workload that is not as it wants to be.
  Readiness ReadinessOfPods(const inspect::ObjectRef& workload) const {
    bool any_pending = false;
    bool all_allowed = true;
    for (const ObjectPtr& pod : index_.PodsOf(workload)) {
      if (HasEnded(*pod) || (index_.IsServing(*pod) && workload.kind != &kinds::kJob)) continue;
      if (!IsUnschedulable(*pod)) return Readiness::kUnderWay;
      any_pending = true;
      all_allowed &=
          absl::c_any_of(may_pend_, [&](const Subject& subject) { return subject.Includes(*pod); });
    }
    if (!any_pending) return Readiness::kUnderWay;
    return all_allowed ? Readiness::kReady : Readiness::kNoRoom;
  }

  const ClusterState& state_;
  const inspect::WorkloadIndex& index_;
  std::vector<Subject> may_pend_;
  std::vector<Subject> judged_;
};

absl::Status SetUpError(const inspect::ObjectRef& workload, Readiness readiness, const Drill& drill,
                        Monitor& monitor) {
  std::string problem;
  if (readiness == Readiness::kFailed) {
    problem = "has failed";
  } else if (readiness == Readiness::kNoRoom) {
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
  const SetUp set_up(drill, monitor.state());
  const std::vector<inspect::ObjectRef> workloads = monitor.state().index().Workloads();
  const auto readiness_of = [&](const inspect::ObjectRef& workload) {
    return set_up.ReadinessOf(workload);
  };
  // One workload can preempt another, so all must be ready at once. To keep each look cheap, it
  // starts with the one that was not ready the last time.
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
    const bool stays_full = readiness == Readiness::kNoRoom && at_last_review == readiness;
    if (readiness == Readiness::kFailed || stays_full || left <= kReviewPeriod) {
      return SetUpError(worst, readiness, drill, monitor);
    }
    if (!at_last_review) monitor.Announce("waiting for " + worst.ToString());
    at_last_review = readiness;
  }
}

}  // namespace pinnace::drill
