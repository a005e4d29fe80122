#pragma once

#include "libs/base/executor.h"
#include "libs/base/lifetime.h"
#include "libs/object/object.h"
#include "services/controller-manager/shared/context.h"

namespace pinnace::controller_manager {

// Confirms with the api-server that an owner still exists and is not being deleted.
//
// The cache may be stale, and whatever a deleted owner adopted would be collected as garbage. So an
// owner adopts only in the one sync that follows a confirmation. OwnerTracker applies that rule.
class OwnerCheck {
 public:
  bool in_flight() const { return state_ == State::kInFlight; }
  bool confirmed() const { return state_ == State::kConfirmed; }

  // Reads `owner` from the api-server, and then calls `on_answer` unless this check has been
  // destroyed. If the owner is not confirmed, the call is delayed, so that a retry does not spin.
  void Start(ControllerContext context, const Object& owner, Task on_answer);
  // Forgets a confirmation, so that the next adoption needs another.
  void ExpireConfirmation();

 private:
  enum class State { kUnchecked, kInFlight, kConfirmed };

  State state_ = State::kUnchecked;
  Timer answer_timer_;
  Lifetime lifetime_;
};

}  // namespace pinnace::controller_manager
