#include "libs/base/virtual_time.h"

#include <algorithm>
#include <utility>

namespace pinnace {

VirtualTime::VirtualTime(uint64_t seed, absl::Time start) : now_(start), random_(seed) {}

VirtualTime::~VirtualTime() {
  // A task may own a timer, which looks into `tasks_` when it goes.
  while (!tasks_.empty()) tasks_.extract(tasks_.begin());
}

void VirtualTime::RunFor(absl::Duration span) {
  (void)RunUntil([] { return false; }, span);
}

bool VirtualTime::RunUntil(absl::FunctionRef<bool()> done, absl::Duration limit) {
  const absl::Time end = now_ + limit;
  while (true) {
    while (!tasks_.empty() && tasks_.begin()->first.first <= now_) {
      tasks_.extract(tasks_.begin()).mapped()();
    }
    if (done()) return true;
    if (now_ >= end) return false;
    now_ = tasks_.empty() ? end : std::min(end, tasks_.begin()->first.first);
  }
}

void VirtualTime::PostAfter(absl::Duration delay, Task task) { Enqueue(delay, std::move(task)); }

Timer VirtualTime::RunAfter(absl::Duration delay, Task task) {
  return Timer([this, slot = Enqueue(delay, std::move(task))] { tasks_.extract(slot); });
}

VirtualTime::Slot VirtualTime::Enqueue(absl::Duration delay, Task task) {
  const Slot slot(now_ + std::max(delay, absl::ZeroDuration()), sequence_++);
  tasks_.emplace(slot, std::move(task));
  return slot;
}

}  // namespace pinnace
