#include "libs/base/virtual_time.h"

#include <algorithm>
#include <utility>

namespace pinnace {

VirtualTime::VirtualTime(uint64_t seed, absl::Time start) : now_(start), random_(seed) {}

VirtualTime::~VirtualTime() {
  // A task may own a timer, which reads `slots_` when it is destroyed.
  while (const Due* next = Next()) FreeSlot(next->slot);
}

void VirtualTime::RunFor(absl::Duration span) {
  (void)RunUntil([] { return false; }, span);
}

bool VirtualTime::RunUntil(absl::FunctionRef<bool()> done, absl::Duration limit) {
  const absl::Time end = now_ + limit;
  while (true) {
    for (const Due* next = Next(); next != nullptr && next->time <= now_; next = Next()) {
      Task task = FreeSlot(next->slot);
      task();
    }
    if (done()) return true;
    if (now_ >= end) return false;
    const Due* next = Next();
    now_ = next == nullptr ? end : std::min(end, next->time);
  }
}

void VirtualTime::PostAfter(absl::Duration delay, Task task) { Enqueue(delay, std::move(task)); }

Timer VirtualTime::RunAfter(absl::Duration delay, Task task) {
  const Due due = Enqueue(delay, std::move(task));
  return Timer([this, slot = due.slot, sequence = due.sequence] {
    if (slots_[slot].sequence == sequence) FreeSlot(slot);
  });
}

VirtualTime::Due VirtualTime::Enqueue(absl::Duration delay, Task task) {
  if (free_slots_.empty()) {
    free_slots_.push_back(static_cast<uint32_t>(slots_.size()));
    slots_.emplace_back();
  }
  ++sequence_;
  const Due due = {.time = delay > absl::ZeroDuration() ? now_ + delay : now_,
                   .slot = free_slots_.back(),
                   .sequence = sequence_};
  free_slots_.pop_back();
  slots_[due.slot] = {due.sequence, std::move(task)};
  due_.push(due);
  return due;
}

Task VirtualTime::FreeSlot(uint32_t slot) {
  free_slots_.push_back(slot);
  return std::exchange(slots_[slot], {}).task;
}

const VirtualTime::Due* VirtualTime::Next() {
  while (!due_.empty() && slots_[due_.top().slot].sequence != due_.top().sequence) due_.pop();
  return due_.empty() ? nullptr : &due_.top();
}

}  // namespace pinnace
