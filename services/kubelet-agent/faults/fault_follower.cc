#include "services/kubelet-agent/faults/fault_follower.h"

#include <utility>

#include "libs/base/log.h"

namespace pinnace::kubelet_agent {
namespace {

constexpr absl::Duration kQuestionPause = absl::Milliseconds(200);
constexpr absl::Duration kFaultRecheck = absl::Seconds(5);

}  // namespace

FaultFollower::FaultFollower(Environment env, Client& client, std::string node, Enact enact)
    : env_(env),
      client_(client),
      node_(std::move(node)),
      enact_(std::move(enact)),
      converger_(env.executor, "bring the node in line with its faults", kFaultRecheck,
                 [this](const Order& order, OnApplied done) {
                   enact_(order.type, [this, order, done = std::move(done)](
                                          const absl::Status& outcome) mutable {
                     done(outcome);
                     OnEnacted(order, outcome);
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
  if (wanted_) Want(*wanted_);
}

// The question is a read and not a watch, because a DELAY would hold up a watch's answer.
void FaultFollower::Ask() {
  next_question_.Cancel();
  const auto on_answer = [this, question = ++questions_,
                          ticket = next_ticket_](const absl::StatusOr<ObjectPtr>& answer) {
    if (question != questions_) return;
    const std::optional<v1::Fault::Type> fault = NodeFaultShownBy(answer.status());
    if (fault) Want({*fault, ticket});
    if (fault != kNoFault) return AskLater();
    next_question_ = client_.Watch({.selections = {{.kind = &kinds::kNode, .nodes = {node_}}}},
                                   {.on_batch = [](const WatchBatch&) {},
                                    .on_end = [this](const absl::Status&) { AskLater(); }});
  };
  client_.Get(kinds::kNode, {.name = node_}, on_answer);
}

void FaultFollower::AskLater() {
  next_question_ = env_.executor.RunAfter(kQuestionPause, [this] { Ask(); });
}

void FaultFollower::Want(Order order) {
  if (shutting_down_ && order.type == v1::Fault::PAUSE) order.type = kNoFault;
  if (order.type != wanted_.value_or(Order()).type) {
    const std::string target = NodeTarget(node_);
    Log(LogLevel::kWarning,
        order.type == kNoFault ? target + " is healed" : Describe(MakeFault(target, order.type)));
  }
  wanted_ = order;
  converger_.Want(order);
}

void FaultFollower::OnEnacted(Order order, const absl::Status& outcome) {
  while (!waiters_.empty() && waiters_.begin()->first < order.first_unserved_ticket) {
    Waiter waiter = std::move(waiters_.extract(waiters_.begin()).mapped());
    if (waiter.expected == order.type) {
      waiter.done(outcome);
    } else {
      waiter.done(
          absl::AbortedError("its fault has been changed meanwhile, or it is shutting down"));
    }
  }
}

}  // namespace pinnace::kubelet_agent
