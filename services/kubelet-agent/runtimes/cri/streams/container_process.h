#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "pinnace/v1/agent.pb.h"
#include "services/kubelet-agent/runtimes/cri/streams/agent_call.h"

namespace pinnace::kubelet_agent {

// The streams of a process in a container. They are read only when asked, so a slow reader slows
// the process down. Callbacks run on the loop, never from inside a call. Destroying this object
// ends the input but not the process, and no callback runs afterwards.
class ContainerProcess {
 public:
  struct Options {
    std::string container_id;
    bool with_input = false;
    bool tty = false;
  };

  // Reports whether the streams have opened. The methods may be called only after a success.
  using OnOpen = absl::AnyInvocable<void(absl::Status)>;

  virtual ~ContainerProcess() = default;

  // Replies with the next output or, after all of it, with the exit code. Only one read may be
  // pending.
  virtual void Read(Reply<v1::ExecResponse> on_read) = 0;
  // Only one write or resize may be pending. `then` never runs if the process has gone.
  virtual void Write(std::string input, Task then) = 0;
  virtual void Resize(uint16_t width, uint16_t height, Task then) = 0;
  // Closes the process's input. Call it at most once, and not during a write.
  virtual void EndInput() = 0;
};

// Runs `command` with the user, environment and privileges of the container's own process. Once the
// command has no reader, it is killed if it writes another MiB.
//
// This uses containerd's tasks, because CRI's Exec would drop the input of a command that has
// closed an output, as `sh -c 'cat >file'` does, and may never report a command that exits with
// input unread.
std::unique_ptr<ContainerProcess> RunCommand(const CallContext& context,
                                             ContainerProcess::Options options,
                                             std::vector<std::string> command,
                                             ContainerProcess::OnOpen on_open);

// Attaches to the container's own process.
std::unique_ptr<ContainerProcess> AttachToContainer(const CallContext& context,
                                                    const ContainerProcess::Options& options,
                                                    ContainerProcess::OnOpen on_open);

}  // namespace pinnace::kubelet_agent
