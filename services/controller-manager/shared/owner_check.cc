#include "services/controller-manager/shared/owner_check.h"

#include <string>
#include <utility>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

namespace pinnace::controller_manager {
namespace {

constexpr absl::Duration kRetryPause = absl::Milliseconds(250);

}  // namespace

void OwnerCheck::Start(ControllerContext context, const Object& owner, Task on_answer) {
  state_ = State::kInFlight;
  auto on_reply = [this, context, uid = std::string(owner.uid()), on_answer = std::move(on_answer)](
                      const absl::StatusOr<ObjectPtr>& live) mutable {
    const bool is_alive = live.ok() && (*live)->uid() == uid && !(*live)->terminating();
    const absl::Duration delay = is_alive ? absl::ZeroDuration() : kRetryPause;
    auto answer = [this, is_alive, on_answer = std::move(on_answer)]() mutable {
      state_ = is_alive ? State::kConfirmed : State::kUnchecked;
      on_answer();
    };
    answer_timer_ = context.env.executor.RunAfter(delay, std::move(answer));
  };
  context.client.Get(owner.kind(), owner.key(), lifetime_.Guard(std::move(on_reply)));
}

void OwnerCheck::ExpireConfirmation() {
  if (confirmed()) state_ = State::kUnchecked;
}

}  // namespace pinnace::controller_manager
