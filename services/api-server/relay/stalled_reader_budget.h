#pragma once

#include <cstddef>

namespace pinnace::api_server {

// Bounds the memory that is kept for callers who have stopped reading a long reply, such as a list
// or a snapshot. A front makes a budget for one pass over its stalled replies, newest first:
//
//   StalledReaderBudget budget;
//   for (Transfer& transfer : stalled) {
//     budget.Charge(transfer.held_bytes);
//     if (budget.exceeded()) transfer.Abort();
//   }
//
// So the oldest replies are dropped first. The newest is always kept, however large it is, so that
// a single slow caller can finish.
class StalledReaderBudget {
 public:
  static constexpr size_t kMaxBytes = size_t{32} << 20;

  void Charge(size_t held_bytes) {
    bytes_ += held_bytes;
    ++replies_;
  }

  // Whether the reply that was charged last must be dropped.
  bool exceeded() const { return replies_ > 1 && bytes_ > kMaxBytes; }

 private:
  size_t bytes_ = 0;
  size_t replies_ = 0;
};

}  // namespace pinnace::api_server
