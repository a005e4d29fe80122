#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include <absl/functional/any_invocable.h>

#include "libs/base/environment.h"
#include "libs/client/client.h"
#include "libs/faults/faults.h"
#include "services/kubelet-agent/network/reconciler.h"

namespace pinnace::kubelet_agent {

// Keeps a real node in the state that the api-server's table of faults gives it.
//
// The agent keeps no record of a fault, and takes none from a caller. It reads its Node, and the
// way in which that read is refused names the fault. So an older fault cannot overtake a newer one,
// and an agent that was away catches up as soon as it is back. While the api-server cannot be
// reached, the node stays as it is.
class FaultFollower {
 public:
  // Brings the node from any state to that of a fault that CutsOff(), or of kNoFault. The follower
  // repeats the call now and then, but never while one is under way.
  using Apply = absl::AnyInvocable<void(v1::Fault::Type, OnApplied)>;

  FaultFollower(Environment env, Client& client, std::string node, Apply apply);

  // Asks for the node's fault now, and runs `done` once that has been applied. The outcome is an
  // error if the attempt failed, or if the fault was not the `expected` one.
  Handle Confirm(v1::Fault::Type expected, OnApplied done);

  // From now on a pause is not applied, so that the containers can be shut down in order.
  void ShutDown();

 private:
  // The fault that one read of the Node has shown.
  struct DesiredFault {
    v1::Fault::Type type = kNoFault;
    // The read began after the Confirm() calls with lower tickets, and so can answer them.
    int64_t first_unserved_ticket = 0;

    friend bool operator==(const DesiredFault&, const DesiredFault&) = default;
  };
  // A pending Confirm().
  struct Waiter {
    v1::Fault::Type expected;
    OnApplied done;
  };

  // Reads the Node now, to learn its fault.
  void Ask();
  void AskLater();
  void SetDesired(DesiredFault desired);
  void OnAttemptEnded(DesiredFault desired, const absl::Status& outcome);

  Environment env_;
  Client& client_;
  const std::string node_;
  Apply apply_;
  Reconciler<DesiredFault> reconciler_;
  std::optional<DesiredFault> desired_;
  bool shutting_down_ = false;         // Whether ShutDown() has been called.
  std::map<int64_t, Waiter> waiters_;  // By ticket.
  int64_t next_ticket_ = 0;
  int64_t questions_ = 0;  // Counts the reads. Only the answer to the latest is used.
  Handle next_question_;   // A timer, or a watch whose end prompts the next read.
};

}  // namespace pinnace::kubelet_agent
