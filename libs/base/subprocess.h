#pragma once

#include <memory>
#include <string>
#include <vector>

#include <absl/functional/any_invocable.h>
#include <absl/status/statusor.h>

#include "libs/base/event_loop.h"

namespace pinnace {

// Another program, run beside an event loop. No shell is involved, and it is found on the PATH.
//
//   job_ = RunProgram(loop, {"nft", "-f", "-"}, rules, [](absl::StatusOr<std::string> output) {});
//
// Callbacks run on the loop, never from inside a call.
class Subprocess {
 public:
  // Gets the standard output, or an error that quotes the standard error.
  using OnExit = absl::AnyInvocable<void(absl::StatusOr<std::string>)>;

  Subprocess(EventLoop& loop, const std::vector<std::string>& command, OnExit on_exit);
  // Kills the program if it is still running. No callback runs afterwards.
  ~Subprocess();

  // To the standard input, one write at a time. `on_written` never runs if the program has gone.
  void Write(std::string bytes, Task on_written);
  void EndWriting();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

Handle RunProgram(EventLoop& loop, const std::vector<std::string>& command, std::string input,
                  Subprocess::OnExit on_exit);

}  // namespace pinnace
