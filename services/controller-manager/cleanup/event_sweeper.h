#pragma once

#include <memory>
#include <string>

#include <absl/functional/any_invocable.h>
#include <absl/time/time.h>

#include "services/controller-manager/shared/context.h"

namespace pinnace::controller_manager {

// Returns when the event expires: an hour after it was created or last repeated. A time of
// repetition that lies in the future is ignored.
absl::Time ExpiryOf(const Object& event, absl::Time now);

// Deletes the events that have expired. There are events for every pod, so the sweeper neither
// watches nor caches them. It pages through them when the earliest is due, and at most once in five
// minutes.
class EventSweeper {
 public:
  explicit EventSweeper(ControllerContext context);

  // Deletes all the events of a namespace, and then tells `done` whether all are known to be gone.
  void Clear(const std::string& ns, absl::AnyInvocable<void(bool cleared)> done);

 private:
  struct Sweep;

  void SweepExpired();
  void ReadPage(const std::shared_ptr<Sweep>& sweep);
  void SweepPage(const std::shared_ptr<Sweep>& sweep, const ListPage& page);
  void FinishPage(const std::shared_ptr<Sweep>& sweep);

  const ControllerContext context_;
  Timer next_sweep_;
};

}  // namespace pinnace::controller_manager
