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

  // Makes the pipes in a new folder within `parent`. A terminal has no error stream.
  absl::Status Make(const std::filesystem::path& parent, bool with_input, bool tty);
  // Returns the name of the pipes' folder, which is made of letters, digits and dashes.
  std::string name() const;
  // Returns the path of a stream's pipe, or an empty string if the command has no such stream.
  std::string path(Stream stream) const;
  // Waits until the runtime has opened its ends, and removes the folder.
  void Connect(OnConnect then);

  // Reads the next bytes of either output, or nothing once both have ended. It replaces a read that
  // is still waiting.
  void Read(OnRead on_read);
  // Writes to the command's input. Only one write may be pending. `then` never runs if nothing
  // reads the pipe any more.
  void Write(std::string input, Task then);
  void EndInput();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace pinnace::kubelet_agent
