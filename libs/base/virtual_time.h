#pragma once

#include <cstdint>
#include <memory>
#include <queue>
#include <utility>
#include <vector>

#include <absl/functional/function_ref.h>

#include "libs/base/environment.h"

namespace pinnace {

// An executor whose clock jumps from one task to the next, so an idle hour costs nothing.
//
//   VirtualTime time;
//   Timer timer = time.RunAfter(absl::Hours(1), [&] { rang = true; });
//   time.RunFor(absl::Hours(1));
//
// Tasks that are due at the same instant run in the order in which they were given. Unlike a real
// executor, it may be used from one thread only.
class VirtualTime final : public Executor, public Clock {
 public:
  static constexpr absl::Time kStart = absl::FromUnixSeconds(1'767'225'600);  // 2026-01-01

  explicit VirtualTime(uint64_t seed = 1, absl::Time start = kStart);
  ~VirtualTime() override;

  Environment environment() { return {*this, *this, random_}; }

  // Runs all that is due now, including what those tasks post.
  void RunUntilIdle() { RunFor(absl::ZeroDuration()); }
  void RunFor(absl::Duration span);
  // Runs tasks until `done` returns true, asking it before each move of the clock. Returns false if
  // `limit` passes first.
  [[nodiscard]] bool RunUntil(absl::FunctionRef<bool()> done, absl::Duration limit);

  // Runs `task` after `delay`, like RunAfter(), but with no way to cancel it.
  void PostAfter(absl::Duration delay, Task task);

  void Post(Task task) override { PostAfter(absl::ZeroDuration(), std::move(task)); }
  Timer RunAfter(absl::Duration delay, Task task) override;
  absl::Time Now() const override { return now_; }

 private:
  // An entry in the queue of tasks. The task is in `slots_[slot]` if that slot still has the same
  // sequence number, and has otherwise run or been cancelled.
  struct Due {
    absl::Time time;
    uint32_t slot;
    uint64_t sequence;

    bool operator>(const Due& other) const {
      return time != other.time ? time > other.time : sequence > other.sequence;
    }
  };
  struct Slot {
    uint64_t sequence = 0;  // Zero while the slot is free.
    Task task;
  };

  Due Enqueue(absl::Duration delay, Task task);
  // Frees a slot, and returns the task that it held.
  Task FreeSlot(uint32_t slot);
  // Returns the earliest entry that has not been cancelled, or null if there is none.
  const Due* Next();

  absl::Time now_;
  uint64_t sequence_ = 0;
  std::priority_queue<Due, std::vector<Due>, std::greater<>> due_;
  std::vector<Slot> slots_;
  std::vector<uint32_t> free_slots_;
  Random random_;
};

}  // namespace pinnace
