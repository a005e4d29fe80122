#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "pinnace/v1/agent.pb.h"
#include "services/kubelet-agent/runtimes/cri/streams/agent_call.h"

namespace pinnace::kubelet_agent {

// The streams of a process in a container. They are read only when asked, so a slow reader slows
// the process down. Callbacks run on the loop, never from inside a call. Destroying it ends the
// input but not the process, and no callback runs afterwards.
class ContainerProcess {
 public:
  struct Options {
    std::string container_id;
    bool with_input = false;
    bool tty = false;
  };

  // The methods are for after this has reported success.
  using OnOpen = absl::AnyInvocable<void(absl::Status)>;

  virtual ~ContainerProcess() = default;

  // Gives the next output, and after all of it the exit code. One read at a time.
  virtual void Read(Reply<v1::ExecResponse> on_read) = 0;
  // One write or resize at a time. `then` never runs if the process has gone.
  virtual void Write(std::string input, Task then) = 0;
  virtual void Resize(uint16_t width, uint16_t height, Task then) = 0;
  // Not during a write, and only once.
  virtual void EndInput() = 0;
};

// Runs `command` with the user, environment and privileges of the container's own process. Once it
// has no reader, it is killed if it writes another MiB.
//
// It uses containerd's tasks. CRI's Exec would drop the input of a command that has closed an
// output, as `sh -c 'cat >file'` does, and may never report one that exits with input unread.
std::unique_ptr<ContainerProcess> RunCommand(const CallContext& context,
                                             ContainerProcess::Options options,
                                             std::vector<std::string> command,
                                             ContainerProcess::OnOpen on_open);

// Joins the container's own process.
std::unique_ptr<ContainerProcess> AttachToContainer(const CallContext& context,
                                                    const ContainerProcess::Options& options,
                                                    ContainerProcess::OnOpen on_open);

}  // namespace pinnace::kubelet_agent
