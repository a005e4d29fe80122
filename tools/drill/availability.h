#pragma once

#include <algorithm>
#include <optional>

#include <absl/time/time.h>

namespace pinnace::drill {

// How one workload fared. It falls short while it has fewer ready pods than it has had and still
// wants, so neither a first start nor a scaling counts against it.
class Availability {
 public:
  void Observe(int ready, int wanted, absl::Time now) {
    level_ = std::min(wanted, std::max(level_, ready));
    if (ready >= level_) {
      if (short_since_) time_to_recover_ = std::max(time_to_recover_, now - *short_since_);
      short_since_.reset();
      if (!fell_short_) lowest_ = {ready, wanted};
      return;
    }
    if (!short_since_) short_since_ = now;
    NoteLow({ready, level_});
  }

  // Keeps the worse of two runs.
  void Merge(const Availability& other) {
    if (other.fell_short_) NoteLow(other.lowest_);
    time_to_recover_ = std::max(time_to_recover_, other.time_to_recover_);
    if (other.short_since_) short_since_ = other.short_since_;
  }

  struct Share {
    int ready = 0;
    int of = 0;
  };
  // If it never fell short, how it ended.
  Share lowest() const { return lowest_; }
  bool fell_short() const { return fell_short_; }
  // The longest that it was short. Nothing if it still is.
  std::optional<absl::Duration> time_to_recover() const {
    return short_since_ ? std::nullopt : std::optional(time_to_recover_);
  }

 private:
  void NoteLow(Share share) {
    const bool lower = int64_t{share.ready} * lowest_.of < int64_t{lowest_.ready} * share.of;
    if (!std::exchange(fell_short_, true) || lower) lowest_ = share;
  }

  int level_ = 0;
  Share lowest_;
  bool fell_short_ = false;
  std::optional<absl::Time> short_since_;
  absl::Duration time_to_recover_;
};

}  // namespace pinnace::drill
