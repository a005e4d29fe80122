#pragma once

#include <sys/types.h>

#include <string>

#include <absl/functional/function_ref.h>

namespace pinnace::plan {

// Runs a function in a fork of this process, so that whatever it changes in memory stays there.
//
//   ForkedTask task([] { return std::string("done"); });
//   task.Join();  // Returns "done".
class ForkedTask {
 public:
  explicit ForkedTask(absl::FunctionRef<std::string()> work);

  // Waits for the child, and returns what `work` returned. The text is empty or cut short if the
  // child could not be started, or died. Call this exactly once.
  std::string Join() const;

 private:
  pid_t pid_ = -1;
  int output_ = -1;  // The pipe from the child.
};

}  // namespace pinnace::plan
