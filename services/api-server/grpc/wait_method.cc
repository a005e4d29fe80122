#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>

#include "libs/explain/goal_tracker.h"
#include "services/api-server/grpc/backend.h"
#include "services/api-server/grpc/encoding.h"
#include "services/api-server/grpc/wait_failure.h"
#include "services/api-server/relay/watch_relay.h"

namespace pinnace::api_server {
namespace {

// How long a failed wait is held back for its explanation, which a paused scheduler would delay.
constexpr absl::Duration kTimeToExplain = absl::Seconds(5);

// One call to Wait. It watches the selection, and judges it after every change, so that it sees
// even a state that lasts for one revision. It lives on the worker, and the end of its call owns
// it.
class WaitCall : public std::enable_shared_from_this<WaitCall> {
 public:
  WaitCall(Backend backend, ServerCall call, RequestDecoder::Wait wait, bool as_json)
      : backend_(backend),
        call_(std::move(call)),
        wait_(std::move(wait)),
        encoding_{as_json, backend.worker},
        tracker_(wait_.goal) {}

  void Start() {
    timer_ = backend_.worker.RunAfter(wait_.timeout, [this] { OnTimeout(); });
    Watch();
    call_.OnEnd([&worker = backend_.worker, self = shared_from_this()]() mutable {
      worker.Post([self = std::move(self)] { self->Stop(); });
    });
  }

 private:
  // Returns a callback for another thread, which runs `method` on the worker if the call goes on.
  template <typename Argument>
  absl::AnyInvocable<void(Argument)> OnWorker(void (WaitCall::*method)(const Argument&)) {
    return [&worker = backend_.worker, weak = weak_from_this(), method](Argument argument) {
      worker.Post([weak, method, argument = std::move(argument)] {
        if (const auto self = weak.lock()) std::invoke(method, *self, argument);
      });
    };
  }

  void Watch() {
    tracker_ = GoalTracker(wait_.goal);
    has_current_state_ = false;
    watch_.emplace(backend_.core);
    WatchHandler handler{OnWorker(&WaitCall::OnBatch), OnWorker(&WaitCall::OnWatchEnd)};
    watch_->Open([&registry = backend_.registry, caller = call_.caller(),
                  selection = wait_.selection, handler = std::move(handler)]() mutable {
      return registry.Watch(*caller, {.selections = {selection}}, std::move(handler));
    });
  }

  void OnBatch(const WatchBatch& batch) {
    if (!watch_) return;
    for (const WatchEvent& event : batch.events) {
      if (event.type == WatchEvent::Type::kDeleted) {
        tracker_.Remove(*event.object);
      } else {
        tracker_.Put(event.object);
      }
      if (has_current_state_ && FinishIfDecided(event.object->revision())) return;
    }
    if (!has_current_state_ && batch.revision != 0) {
      has_current_state_ = true;
      if (FinishIfDecided(batch.revision)) return;
    }
    if (has_current_state_ && has_timed_out_) {
      ExplainAndFail();
      return;
    }
    watch_->RequestNextBatch();
  }

  void OnWatchEnd(const absl::Status& status) {
    if (!watch_) return;
    const bool fell_behind = absl::IsOutOfRange(status);
    if (fell_behind) {
      Watch();
    } else {
      call_.Finish(status);
    }
  }

  // However short the time-out is, the wait looks at the current state once.
  void OnTimeout() {
    has_timed_out_ = true;
    if (has_current_state_) ExplainAndFail();
  }

  // Returns whether the goal is reached or out of reach at `revision`, and if so ends the wait.
  bool FinishIfDecided(Revision revision) {
    const Progress progress = tracker_.progress();
    if (progress == Progress::kReached) Succeed(revision);
    if (progress == Progress::kUnreachable) ExplainAndFail();
    return progress != Progress::kPending;
  }

  void Succeed(Revision revision) {
    Stop();
    const bool is_deletion = wait_.goal.type == Goal::Type::kDeletion;
    twin::WaitResponse response;
    response.set_revision(revision);
    response.set_count(static_cast<int32_t>(is_deletion ? tracker_.removed() : tracker_.size()));
    size_t stored_bytes = 0;
    for (const ObjectPtr& object : tracker_.Objects()) {
      stored_bytes += FramedSize(*object);
      if (!response.objects().empty() && stored_bytes > encoding_.MaxStoredBytes()) break;
      response.add_objects(encoding_.Wrap(*object));
    }
    call_.Reply(response.SerializeAsString());
  }

  void ExplainAndFail() {
    Stop();
    const std::vector<ObjectPtr> laggards = tracker_.Laggards();
    const Kind& kind = *wait_.selection.kind;
    const bool can_explain = !laggards.empty() && WorkloadExplainer::Handles(kind) &&
                             wait_.goal.type != Goal::Type::kDeletion;
    if (!can_explain) {
      call_.Finish(WaitFailure(wait_, tracker_, /*explanation=*/""));
      return;
    }
    timer_ = backend_.worker.RunAfter(kTimeToExplain, [this] {
      OnExplanation(absl::DeadlineExceededError("the scheduler does not answer"));
    });
    backend_.explainer().Explain(*call_.caller(), kind, laggards.front()->key(),
                                 OnWorker(&WaitCall::OnExplanation));
  }

  void OnExplanation(const absl::StatusOr<WorkloadExplanation>& explanation) {
    std::string text;
    if (!explanation.ok()) {
      text = absl::StrCat("There is no explanation: ", explanation.status().message());
    } else if (!explanation->settled) {
      text = explanation->ToText();
    }
    call_.Finish(WaitFailure(wait_, tracker_, text));
  }

  void Stop() {
    watch_.reset();
    timer_.Cancel();
  }

  const Backend backend_;
  const ServerCall call_;
  const RequestDecoder::Wait wait_;
  const Encoding encoding_;
  GoalTracker tracker_;
  std::optional<WatchRelay> watch_;  // Empty once the outcome is known.
  bool has_current_state_ = false;   // Whether `tracker_` has every object of the selection.
  bool has_timed_out_ = false;
  Timer timer_;  // The wait's time-out, and then that of the explanation.
};

void ServeWait(Backend backend, const ServerCall& call, const SharedCatalog& catalog,
               const twin::WaitRequest& request) {
  absl::StatusOr<RequestDecoder::Wait> wait = RequestDecoder(*catalog).Decode(request);
  if (!wait.ok()) {
    call.Finish(wait.status());
    return;
  }
  backend.worker.Post([backend, call, wait = *std::move(wait), as_json = request.as_json()] {
    std::make_shared<WaitCall>(backend, call, wait, as_json)->Start();
  });
}

}  // namespace

void AddWaitMethod(Server& server, Backend backend) {
  AddClusterMethod<twin::WaitRequest>(server, backend, "Wait", ServeWait);
}

}  // namespace pinnace::api_server
