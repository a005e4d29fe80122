#pragma once

#include <optional>
#include <string>

#include <absl/functional/any_invocable.h>
#include <absl/status/statusor.h>

#include "libs/base/executor.h"

namespace pinnace {

// The caller's end of a call that streams both ways. Use it on the executor that it was opened
// with, where its callbacks run too, never from inside a call. Destroying it cancels the call,
// after which none of them runs; a callback may do that.
class DuplexCall {
 public:
  using OnRead = absl::AnyInvocable<void(absl::StatusOr<std::optional<std::string>>)>;

  virtual ~DuplexCall() = default;

  // Gives the next reply. After the last it gives nothing, or the error that ended the call. One
  // read at a time.
  virtual void Read(OnRead on_read) = 0;
  // `on_written` runs when the server has room for more. If the call has ended it may never run: a
  // read says why. One write at a time.
  virtual void Write(std::string message, Task on_written) = 0;
  // Says that no more requests will come, after any write in progress.
  virtual void EndWriting() = 0;
};

}  // namespace pinnace
