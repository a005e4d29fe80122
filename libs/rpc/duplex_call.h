#pragma once

#include <optional>
#include <string>

#include <absl/functional/any_invocable.h>
#include <absl/status/statusor.h>

#include "libs/base/executor.h"

namespace pinnace {

// The caller's end of a call that streams both ways. Use it on the executor that it was opened
// with, where its callbacks run too, never from inside a call. Destroying it cancels the call,
// after which no callback runs. A callback may destroy it.
class DuplexCall {
 public:
  using OnRead = absl::AnyInvocable<void(absl::StatusOr<std::optional<std::string>>)>;

  virtual ~DuplexCall() = default;

  // Passes the next reply to `on_read`. After the last reply it passes nothing, or the error that
  // ended the call. Only one read may be pending.
  virtual void Read(OnRead on_read) = 0;
  // Sends a request. `on_written` runs when the server has room for more. If the call has ended, it
  // may never run, and a read says why. Only one write may be pending.
  virtual void Write(std::string message, Task on_written) = 0;
  // Says that no more requests will come, after any write in progress.
  virtual void EndWriting() = 0;
};

}  // namespace pinnace
