#pragma once

#include <absl/time/time.h>

#include "libs/object/object.h"

namespace pinnace::controller_manager {

// The most pods that one sync of a controller creates, deletes, adopts or releases.
inline constexpr int kMaxBurst = 500;

// Returns whether the way in which a pod stopped being active suggests that its replacement will
// fail too: the pod ended, or a taint evicted it, within a minute of its creation. A pod that a
// user deleted, or that was running on a node that died, does not count. `after` is null if the pod
// is gone.
bool IsEarlyFailure(const Object& before, const Object* after, absl::Time now);

// Decides how many pods one owner may create now: a full burst, unless creating them has been shown
// to be futile.
//
// After the api-server refuses a create, the pacer allows one pod at a time, at growing intervals,
// until one is accepted.
//
// Early failures are counted in rounds, so that many pods lost to one cause count once: a round
// ends with the first early failure of a pod that appeared during it. The first two failed rounds
// cost nothing. After each later one the pacer waits (1 s, doubling to a minute) and then allows
// one pod. The allowance doubles whenever a pod becomes ready or the wait passes again. Five
// minutes without a failure clear the count.
class CreationPacer {
 public:
  struct Allowance {
    int pods = kMaxBurst;
    absl::Duration wait;  // If `pods` is 0, how long until a pod may be created.
  };

  Allowance Allow(absl::Time now) const;
  // The present round. Keep it with each pod that appears, for OnPodReady() and OnPodFailed().
  int round() const { return round_; }

  // Notes that a sync has used its allowance to create pods.
  void OnCreating(absl::Time now);
  // OnAccepted() and OnRefused() take in the api-server's answer to a create.
  void OnAccepted();
  void OnRefused(absl::Time now);
  // OnPodReady() and OnPodFailed() ignore a pod of an earlier round.
  void OnPodReady(int round);
  void OnPodFailed(int round, absl::Time now);
  // Forgets all refusals and failures, as they say nothing about a new template.
  void Reset();

 private:
  // Returns the wait between batches, which is zero unless pods keep failing.
  absl::Duration FailureDelay(absl::Time now) const;

  int refusals_ = 0;                              // Since the last accepted create.
  absl::Time next_probe_ = absl::InfinitePast();  // When to try again after a refusal.

  int round_ = 0;
  int failed_rounds_ = 0;
  absl::Time last_failure_ = absl::InfinitePast();
  // The size and the earliest time of the next batch. They apply only while pods keep failing.
  int batch_size_ = 1;
  absl::Time next_batch_ = absl::InfinitePast();
};

}  // namespace pinnace::controller_manager
