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
  // Gets the program's standard output, or an error that quotes its standard error.
  using OnExit = absl::AnyInvocable<void(absl::StatusOr<std::string>)>;

  Subprocess(EventLoop& loop, const std::vector<std::string>& command, OnExit on_exit);
  // Kills the program if it is still running. No callback runs afterwards.
  ~Subprocess();

  // Writes to the program's standard input. Only one write may be pending. `on_written` never runs
  // if the program has gone.
  void Write(std::string bytes, Task on_written);
  // Closes the program's standard input.
  void EndWriting();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

// Runs a program with `input` as the whole of its standard input. Dropping the handle kills it.
Handle RunProgram(EventLoop& loop, const std::vector<std::string>& command, std::string input,
                  Subprocess::OnExit on_exit);

}  // namespace pinnace
