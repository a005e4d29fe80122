#pragma once

#include <memory>
#include <string>

#include <absl/functional/any_invocable.h>
#include <absl/time/time.h>

#include "services/controller-manager/shared/context.h"

namespace pinnace::controller_manager {

// An hour after the event was created or last repeated. A time in the future is not believed.
absl::Time ExpiryOf(const Object& event, absl::Time now);

// Deletes events that have expired. There is an event for every pod, so it neither watches nor
// keeps them: it pages through them when the earliest is due, at most once in five minutes.
class EventSweeper {
 public:
  explicit EventSweeper(ControllerContext context);

  // Deletes all the events of a namespace, and then tells `done` whether it is sure of that.
  void Clear(const std::string& ns, absl::AnyInvocable<void(bool cleared)> done);

 private:
  struct Sweep;

  void Expire();
  void ReadPage(const std::shared_ptr<Sweep>& sweep);
  void SweepPage(const std::shared_ptr<Sweep>& sweep, const ListPage& page);
  void FinishPage(const std::shared_ptr<Sweep>& sweep);

  const ControllerContext context_;
  Timer next_sweep_;
};

}  // namespace pinnace::controller_manager
