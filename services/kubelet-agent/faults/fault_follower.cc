#include "services/kubelet-agent/faults/fault_follower.h"

#include <utility>

#include "libs/base/log.h"

namespace pinnace::kubelet_agent {
namespace {

constexpr absl::Duration kQuestionPause = absl::Milliseconds(200);
constexpr absl::Duration kFaultRecheck = absl::Seconds(5);

}  // namespace

FaultFollower::FaultFollower(Environment env, Client& client, std::string node, Apply apply)
    : env_(env),
      client_(client),
      node_(std::move(node)),
      apply_(std::move(apply)),
      reconciler_(env.executor, "bring the node in line with its faults", kFaultRecheck,
                  [this](const DesiredFault& desired, OnApplied done) {
                    apply_(desired.type, [this, desired, done = std::move(done)](
                                             const absl::Status& outcome) mutable {
                      done(outcome);
                      OnAttemptEnded(desired, outcome);
                    });
                  }) {
  Ask();
}

Handle FaultFollower::Confirm(v1::Fault::Type expected, OnApplied done) {
  const int64_t ticket = next_ticket_++;
  waiters_[ticket] = {expected, std::move(done)};
  Ask();
  return Handle([this, ticket] { waiters_.erase(ticket); });
}

void FaultFollower::ShutDown() {
  shutting_down_ = true;
  if (desired_) SetDesired(*desired_);
}

// The fault is learnt by a read and not by a watch, because a DELAY would hold up a watch's answer.
void FaultFollower::Ask() {
  next_question_.Cancel();
  ++questions_;
  const auto on_answer = [this, question = questions_,
                          ticket = next_ticket_](const absl::StatusOr<ObjectPtr>& answer) {
    if (question != questions_) return;
    const std::optional<v1::Fault::Type> fault = NodeFaultShownBy(answer.status());
    if (fault) SetDesired({*fault, ticket});
    if (fault != kNoFault) {
      AskLater();
      return;
    }
    // A new fault ends this watch.
    next_question_ = client_.Watch({.selections = {{.kind = &kinds::kNode, .nodes = {node_}}}},
                                   {.on_batch = [](const WatchBatch&) {},
                                    .on_end = [this](const absl::Status&) { AskLater(); }});
  };
  client_.Get(kinds::kNode, {.name = node_}, on_answer);
}

void FaultFollower::AskLater() {
  next_question_ = env_.executor.RunAfter(kQuestionPause, [this] { Ask(); });
}

void FaultFollower::SetDesired(DesiredFault desired) {
  if (shutting_down_ && desired.type == v1::Fault::PAUSE) desired.type = kNoFault;
  if (desired.type != desired_.value_or(DesiredFault()).type) {
    const std::string target = NodeTarget(node_);
    Log(LogLevel::kWarning, desired.type == kNoFault ? target + " is healed"
                                                     : Describe(MakeFault(target, desired.type)));
  }
  desired_ = desired;
  reconciler_.SetDesired(desired);
}

void FaultFollower::OnAttemptEnded(DesiredFault desired, const absl::Status& outcome) {
  while (!waiters_.empty() && waiters_.begin()->first < desired.first_unserved_ticket) {
    Waiter waiter = std::move(waiters_.extract(waiters_.begin()).mapped());
    if (waiter.expected == desired.type) {
      waiter.done(outcome);
    } else {
      waiter.done(
          absl::AbortedError("its fault has been changed meanwhile, or it is shutting down"));
    }
  }
}

}  // namespace pinnace::kubelet_agent
