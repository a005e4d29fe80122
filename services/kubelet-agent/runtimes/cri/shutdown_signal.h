#pragma once

#include "libs/base/event_loop.h"

namespace pinnace::kubelet_agent {

// Runs `task` on the loop at the first SIGUSR1, which says that the whole node is going down.
// SIGTERM cannot say that: it ends only the agent, which must leave the pods running.
Handle OnShutdownSignal(EventLoop& loop, Task task);

}  // namespace pinnace::kubelet_agent
