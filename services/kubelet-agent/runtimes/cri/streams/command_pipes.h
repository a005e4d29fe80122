#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include <absl/functional/any_invocable.h>
#include <absl/status/status.h>

#include "libs/base/event_loop.h"
#include "pinnace/v1/agent.pb.h"

namespace pinnace::kubelet_agent {

// The named pipes through which containerd carries a command's standard streams. Make() them, have
// the command started, and then Connect().
//
// Destroying it closes them, after which no callback runs.
class CommandPipes {
 public:
  enum class Stream { kInput, kOutput, kError };

  using OnConnect = absl::AnyInvocable<void(absl::Status)>;
  using OnRead = absl::AnyInvocable<void(std::optional<v1::ExecResponse>)>;

  explicit CommandPipes(EventLoop& loop);
  ~CommandPipes();

  // In a new folder within `parent`. A terminal has no error stream.
  absl::Status Make(const std::filesystem::path& parent, bool with_input, bool tty);
  // Of that folder: letters, digits and dashes.
  std::string name() const;
  // Empty if there is no such stream.
  std::string path(Stream stream) const;
  // Waits until the runtime has opened its ends, and removes the folder.
  void Connect(OnConnect then);

  // Gives the next of either output, or nothing when both have ended. It replaces a read
  // that is still waiting.
  void Read(OnRead on_read);
  // One write at a time. `then` never runs if nothing reads the pipe any more.
  void Write(std::string input, Task then);
  void EndInput();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace pinnace::kubelet_agent
