#pragma once

#include <string>
#include <thread>

#include <absl/functional/any_invocable.h>

#include "libs/base/event_loop.h"

namespace pinnace::cli {

// Reads a file descriptor on a thread of its own. Making the descriptor non-blocking instead would
// also affect the shell that shares it, and would not work for a file.
class BackgroundReader {
 public:
  BackgroundReader(int descriptor, Executor& executor);
  ~BackgroundReader();

  // Calls `on_read` on the executor with the next bytes, which are empty at the end of the input.
  // Only one read may be pending.
  void Read(absl::AnyInvocable<void(std::string)> on_read);

 private:
  const int descriptor_;
  const int stop_;  // An eventfd, by which the destructor interrupts a read.
  Executor& executor_;
  EventLoop worker_;
  std::thread thread_;
};

}  // namespace pinnace::cli
