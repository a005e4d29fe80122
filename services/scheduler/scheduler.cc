#include "services/scheduler/scheduler.h"

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_cat.h>

#include "libs/api/conditions.h"
#include "libs/api/errors.h"
#include "libs/api/pod_phase.h"
#include "libs/api/well_known.h"
#include "libs/base/backoff.h"
#include "libs/base/log.h"
#include "libs/client/event_recorder.h"
#include "libs/client/informer.h"
#include "libs/client/writer.h"
#include "pinnace/v1/pod.pb.h"
#include "services/scheduler/decision.h"
#include "services/scheduler/index/cluster_index.h"
#include "services/scheduler/pod_queue.h"
#include "services/scheduler/profile.h"

namespace pinnace {
namespace {

using scheduling::IndexedPod;
using scheduling::Profile;

// Other tasks get a turn after this many decisions.
constexpr int kStepsPerSlice = 128;
// Decisions that would only wait for the api-server are better made later, on fresher facts.
constexpr size_t kMaxBacklog = 4096;
constexpr absl::Duration kBacklogWait = absl::Milliseconds(1);
constexpr Backoff kBindBackoff{absl::Milliseconds(10), absl::Seconds(10)};

// The pod's status with the condition that says so, unless it has just that already.
std::optional<v1::PodStatus> MarkedUnschedulable(const Object& pod, absl::string_view message,
                                                 absl::Time now) {
  const ConditionState state = {"PodScheduled", kFalse, "Unschedulable", message};
  auto status = Object::Parsed<v1::PodStatus>(pod.status_bytes());
  const v1::PodCondition* old = FindCondition(status.conditions(), state.type);
  if (old != nullptr && old->status() == state.status && old->reason() == state.reason &&
      old->message() == message && old->observed_generation() == pod.generation()) {
    return std::nullopt;
  }
  SetCondition(*status.mutable_conditions(), state, now).set_observed_generation(pod.generation());
  return status;
}

}  // namespace

// Feeds the index and the queue from the informer, and turns decisions into writes.
class Scheduler::Loop {
 public:
  Loop(Environment env, Client& client);

  bool ready() const { return writer_.ready(); }

 private:
  struct FailedBinding {
    int failures = 0;
    Timer retry;
  };

  void OnPodChange(const ObjectPtr& before, const ObjectPtr& after);
  void Requeue(const IndexedPod& pod);
  const Profile* ProfileOf(const IndexedPod& pod) const;
  // Null if that very pod is gone.
  const IndexedPod* FindAgain(const Object& pod) const;

  void RunSoon();
  void RunSlice();
  bool ScheduleNext();
  bool ReportNext();
  void OnBindResult(const Object& object, const std::string& node, const absl::Status& status);
  void OnReportResult(const ObjectPtr& object, const std::string& message,
                      const absl::Status& status);
  void RecordScheduled(const Object& pod, absl::string_view node);

  Environment env_;
  Informer informer_;
  Writer writer_;
  EventRecorder events_;
  scheduling::ClusterIndex index_;
  std::vector<Profile> profiles_;
  scheduling::PodQueue queue_;
  absl::flat_hash_map<const IndexedPod*, FailedBinding> failed_bindings_;
  bool slice_due_ = false;
  Timer backlog_wait_;
};

Scheduler::Loop::Loop(Environment env, Client& client)
    : env_(env),
      informer_(env, client),
      writer_(env, client, informer_, kSchedulerName),
      events_(env, writer_, kDefaultScheduler),
      index_([this](scheduling::Signal signal) { queue_.Raise(signal); }),
      queue_(env.executor, [this] { RunSoon(); }) {
  profiles_.push_back(scheduling::DefaultProfile(index_));
  for (const Kind* kind : {&kinds::kNode, &kinds::kNamespace, &kinds::kReplicaSet,
                           &kinds::kReplicationController, &kinds::kService}) {
    informer_.OnChange(*kind, [this](const ObjectPtr& before, const ObjectPtr& after) {
      index_.Apply(before, after);
    });
  }
  informer_.OnChange(kinds::kPod, [this](const ObjectPtr& before, const ObjectPtr& after) {
    OnPodChange(before, after);
  });
  writer_.OnReadyChange([this] { RunSoon(); });
  informer_.Start();
}

void Scheduler::Loop::OnPodChange(const ObjectPtr& before, const ObjectPtr& after) {
  if (after != nullptr && !HasEnded(*after)) return Requeue(*index_.PutPod(after));
  const ObjectKey key = (after ? after : before)->key();
  if (const IndexedPod* pod = index_.FindPod(key)) {
    queue_.Remove(*pod);
    failed_bindings_.erase(pod);
    index_.RemovePod(key);
  }
}

void Scheduler::Loop::Requeue(const IndexedPod& pod) {
  if (pod.node || pod.compiled->gated || pod.object->terminating() || ProfileOf(pod) == nullptr) {
    queue_.Remove(pod);
  } else {
    queue_.Add(pod);
  }
}

const Profile* Scheduler::Loop::ProfileOf(const IndexedPod& pod) const {
  for (const Profile& profile : profiles_) {
    if (profile.scheduler_name == pod.compiled->scheduler_name) return &profile;
  }
  return nullptr;
}

const IndexedPod* Scheduler::Loop::FindAgain(const Object& pod) const {
  const IndexedPod* found = index_.FindPod(pod.key());
  return found != nullptr && found->object->uid() == pod.uid() ? found : nullptr;
}

void Scheduler::Loop::RunSoon() {
  if (!std::exchange(slice_due_, true)) env_.executor.Post([this] { RunSlice(); });
}

void Scheduler::Loop::RunSlice() {
  for (int step = 0; step < kStepsPerSlice; ++step) {
    if (writer_.backlog() >= kMaxBacklog) {
      backlog_wait_ = env_.executor.RunAfter(kBacklogWait, [this] { RunSlice(); });
      return;
    }
    // Reports go first, so that a stream of new pods cannot hold them up; their own pace is
    // bounded.
    if (!writer_.ready() || !(ReportNext() || ScheduleNext())) {
      slice_due_ = false;
      return;
    }
  }
  env_.executor.Post([this] { RunSlice(); });
}

bool Scheduler::Loop::ScheduleNext() {
  const IndexedPod* pod = queue_.Next();
  if (pod == nullptr) return false;
  scheduling::Decision decision = Decide(index_, *ProfileOf(*pod), {index_.Prepare(*pod)});
  if (!decision.fits()) {
    std::string message = WhyUnschedulable(index_, decision);
    // These are rare, and even when they cannot help they may change the reason.
    decision.retry_on.push_back(scheduling::Signal::kNodeLabels);
    decision.retry_on.push_back(scheduling::Signal::kNodeTaints);
    queue_.Park(*pod, std::move(message), std::move(decision.retry_on));
    return true;
  }
  const scheduling::NodeId winner = PickWinner(decision, env_.random);
  queue_.Remove(*pod);
  index_.Assume(*pod, winner);
  const std::string& node = index_.nodes().name(winner);
  writer_.Submit(Write::ToBind(*pod->object, node),
                 [this, object = pod->object, node = node](const WriteResult& result) {
                   OnBindResult(*object, node, result.status);
                 });
  return true;
}

void Scheduler::Loop::OnBindResult(const Object& object, const std::string& node,
                                   const absl::Status& status) {
  const IndexedPod* pod = FindAgain(object);
  if (status.ok()) {
    RecordScheduled(object, node);
  } else if (pod != nullptr && pod->object->node_name() == node && IsOutcomeUnknown(status)) {
    // It landed though the reply was lost. The writer takes writes again once this task is over.
    env_.executor.Post(
        [this, bound = pod->object] { RecordScheduled(*bound, bound->node_name()); });
  }
  if (pod == nullptr) return;
  if (!pod->assumed()) {
    failed_bindings_.erase(pod);
    return;
  }
  Log(LogLevel::kDebug, "cannot bind ", object.ns(), "/", object.name(), ": ", status.message());
  index_.Forget(*pod);
  FailedBinding& failed = failed_bindings_[pod];
  failed.retry =
      env_.executor.RunAfter(kBindBackoff.After(++failed.failures), [this, pod] { Requeue(*pod); });
}

void Scheduler::Loop::RecordScheduled(const Object& pod, absl::string_view node) {
  events_.Normal(pod, "Scheduled",
                 absl::StrCat("Successfully assigned ", pod.ns(), "/", pod.name(), " to ", node));
}

bool Scheduler::Loop::ReportNext() {
  const std::optional<scheduling::PodQueue::Report> report = queue_.NextReport();
  if (!report) return false;
  const ObjectPtr& object = report->pod.object;
  const auto status = MarkedUnschedulable(*object, report->message, env_.clock.Now());
  if (!status) return true;
  writer_.Submit(Write::ToSetStatus(*object, *status),
                 [this, object, message = report->message](const WriteResult& result) {
                   OnReportResult(object, message, result.status);
                 });
  return true;
}

void Scheduler::Loop::OnReportResult(const ObjectPtr& object, const std::string& message,
                                     const absl::Status& status) {
  if (status.ok() || IsOutcomeUnknown(status)) {
    env_.executor.Post(
        [this, object, message] { events_.Warning(*object, "FailedScheduling", message); });
  }
  if (status.ok()) return;
  if (const IndexedPod* pod = FindAgain(*object)) queue_.ReportAgain(*pod);
}

Scheduler::Scheduler(Environment env, Client& client)
    : loop_(std::make_unique<Loop>(env, client)) {}

Scheduler::~Scheduler() = default;

bool Scheduler::ready() const { return loop_->ready(); }

}  // namespace pinnace
