#pragma once

#include "services/controller-manager/shared/context.h"

namespace pinnace::controller_manager {

// What a controller that is already deleted adopts would be collected as garbage. So before it
// adopts, it asks the api-server, which a late watch cannot mislead. Each answer is good for one
// look.
//
//   if (check.asking()) return {};
//   const bool confirmed = check.TakeAnswer();
//   if (!orphans.empty() && !confirmed) check.Ask(context, *owner, look_again);
class OwnerCheck {
 public:
  bool asking() const { return state_ == State::kAsking; }
  bool TakeAnswer() { return std::exchange(state_, State::kUnchecked) == State::kConfirmed; }

  void Ask(ControllerContext context, const Object& owner, Task on_answer) {
    state_ = State::kAsking;
    auto on_reply = [this, context, uid = std::string(owner.uid()), alive = std::weak_ptr(alive_),
                     on_answer = std::move(on_answer)](absl::StatusOr<ObjectPtr> live) mutable {
      if (alive.expired()) return;
      const bool confirmed = live.ok() && (*live)->uid() == uid && !(*live)->terminating();
      pause_ = context.env.executor.RunAfter(
          confirmed ? absl::ZeroDuration() : kRetryPause,
          [this, confirmed, on_answer = std::move(on_answer)]() mutable {
            state_ = confirmed ? State::kConfirmed : State::kUnchecked;
            on_answer();
          });
    };
    context.client.Get(owner.kind(), owner.key(), std::move(on_reply));
  }

 private:
  enum class State { kUnchecked, kAsking, kConfirmed };
  static constexpr absl::Duration kRetryPause = absl::Milliseconds(250);

  State state_ = State::kUnchecked;
  std::shared_ptr<bool> alive_ = std::make_shared<bool>();
  Timer pause_;
};

}  // namespace pinnace::controller_manager
