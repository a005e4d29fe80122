#pragma once

#include <string>
#include <vector>

#include "containerd/tasks.pb.h"
#include "services/kubelet-agent/runtimes/cri/client/cri.h"

namespace pinnace {

// What is to become of the processes of all pods. containerd calls those of a container its task.
enum class TaskGoal { kRunning, kFrozen, kKilled };

// The runtime's answers, from about one moment.
struct TaskListing {
  cri::ListPodSandboxResponse sandboxes;
  cri::ListContainersResponse containers;
  containerd::ListTasksResponse tasks;
};

// The ids of tasks. A frozen one that is to die is killed before it is thawed, and so never runs.
struct TaskPlan {
  std::vector<std::string> kill;
  std::vector<std::string> freeze;
  std::vector<std::string> thaw;
  bool reached = true;  // The listing shows the goal.
};

// Only what belongs to a pod is touched. Sandboxes are killed as well, so that each pod starts
// afresh, as after a reboot. They are not frozen, as nothing runs in them.
TaskPlan PlanTasks(TaskGoal goal, const TaskListing& listing);

}  // namespace pinnace
