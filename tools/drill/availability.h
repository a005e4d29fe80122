#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include <absl/time/time.h>

namespace pinnace::drill {

// How available one workload was during a drill. The workload is expected to keep the most ready
// pods that it has had so far, up to the number that it wants now. It "falls short" while it has
// fewer. So neither a first start nor a scaling counts against it.
class Availability {
 public:
  // `ready` pods out of `of`.
  struct Share {
    int ready = 0;
    int of = 0;
  };

  // Records the counts that the workload has from `now` on.
  void Observe(int ready, int wanted, absl::Time now) {
    expected_ = std::min(wanted, std::max(expected_, ready));
    if (ready < expected_) {
      if (!short_since_) short_since_ = now;
      RecordShortfall({ready, expected_});
      return;
    }
    if (short_since_) time_to_recover_ = std::max(time_to_recover_, now - *short_since_);
    short_since_.reset();
    if (!fell_short_) lowest_ = {ready, wanted};
  }

  // Keeps the worse figures of this run and another.
  void Merge(const Availability& other) {
    if (other.fell_short_) RecordShortfall(other.lowest_);
    time_to_recover_ = std::max(time_to_recover_, other.time_to_recover_);
    if (other.short_since_) short_since_ = other.short_since_;
  }

  // Returns the workload's lowest share, or its last one if it never fell short.
  Share lowest() const { return lowest_; }
  bool fell_short() const { return fell_short_; }
  // Returns the longest time for which the workload was short, or nothing if it still is.
  std::optional<absl::Duration> time_to_recover() const {
    return short_since_ ? std::nullopt : std::optional(time_to_recover_);
  }

 private:
  void RecordShortfall(Share share) {
    const bool is_lower = int64_t{share.ready} * lowest_.of < int64_t{lowest_.ready} * share.of;
    if (!fell_short_ || is_lower) lowest_ = share;
    fell_short_ = true;
  }

  int expected_ = 0;  // The most ready pods that the workload has had and still wants.
  Share lowest_;
  bool fell_short_ = false;                // Whether the workload has ever been short. Never reset.
  std::optional<absl::Time> short_since_;  // Set only while the workload is short.
  absl::Duration time_to_recover_;
};

}  // namespace pinnace::drill
