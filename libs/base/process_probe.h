#pragma once

#include <sys/types.h>

#include <functional>
#include <memory>

#include <absl/status/status.h>
#include <absl/time/time.h>

#include "libs/base/event_loop.h"

// Asks a process on this machine whether it is serving. The question is a datagram to an abstract
// Unix socket that is named after the pid. So an idle process pays nothing for it, and one that has
// no open file left can still answer.
namespace pinnace {

// Answers probes with the result of `check`. It answers from a task on `loop`, so a process whose
// loop is stuck does not pass for healthy.
class ProbeResponder {
 public:
  ProbeResponder(EventLoop& loop, std::function<absl::Status()> check);
  ~ProbeResponder();

 private:
  class Socket;
  std::unique_ptr<Socket> socket_;
};

// Probes a process and blocks for the answer. The result is OK, or Unavailable with the message of
// the process's check, or DeadlineExceeded if none comes. NotFound means that the process has no
// responder.
absl::Status ProbeProcess(pid_t pid, absl::Duration timeout);

}  // namespace pinnace
