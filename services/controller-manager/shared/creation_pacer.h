#pragma once

#include <absl/time/time.h>

#include "libs/object/object.h"

namespace pinnace::controller_manager {

// The most pods that one step of a controller creates, deletes, adopts or releases.
inline constexpr int kMaxBurst = 500;

// Whether the way in which a replica stopped being active suggests that its replacement will go
// the same way: it ended, or a taint evicted it, within a minute of its creation. A pod that a user
// deleted, or that was running on a node that died, does not count. `after` is null if it is gone.
bool IsEarlyFailure(const Object& before, const Object* after, absl::Time now);

// Decides how many pods one controller may create now: a full burst, unless creating them has
// been shown to be futile.
//
// After a refusal it allows one probe at a time, at growing intervals, until one is accepted.
//
// Failures are counted in rounds, so that many pods lost to one cause count once: a round ends with
// the first early failure of a pod that appeared during it. The first two rounds cost nothing.
// After each later one it waits (1 s, doubling to a minute) and allows one pod. Twice as many
// follow whenever one becomes ready or the wait passes again. Five minutes without a failure clear
// it.
class CreationPacer {
 public:
  struct Allowance {
    int pods = kMaxBurst;
    absl::Duration wait;  // If `pods` is 0, how long until it is not.
  };

  Allowance Allow(absl::Time now) const;
  // To be noted with each new pod, and given back below.
  int round() const { return round_; }

  void OnCreating(absl::Time now);
  void OnAccepted();
  void OnRefused(absl::Time now);
  void OnPodReady(int round);
  void OnPodFailed(int round, absl::Time now);
  // For a new template, which deserves a fresh start.
  void Forgive();

 private:
  // Zero unless pods keep failing.
  absl::Duration FailureDelay(absl::Time now) const;

  int refusals_ = 0;
  absl::Time next_probe_ = absl::InfinitePast();

  int round_ = 0;
  int failed_rounds_ = 0;
  int window_ = 1;
  absl::Time last_failure_ = absl::InfinitePast();
  absl::Time next_window_ = absl::InfinitePast();
};

}  // namespace pinnace::controller_manager
