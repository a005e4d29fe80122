#include "services/kubelet-agent/faults/task_plan.h"

#include <absl/container/flat_hash_map.h>

namespace pinnace {
namespace {

using TaskStatus = containerd::Task::Status;

// `runs` is what CRI says, which lags behind the task. A task that does not answer is not listed.
void PlanTask(TaskGoal goal, const std::string& id, bool runs, TaskStatus status, TaskPlan& plan) {
  const bool frozen = status == containerd::Task::PAUSED || status == containerd::Task::PAUSING;
  const bool running = status == containerd::Task::RUNNING;
  switch (goal) {
    case TaskGoal::kRunning:
      if (frozen) plan.thaw.push_back(id);
      plan.reached &= !frozen;
      break;
    case TaskGoal::kFrozen:
      if (running) plan.freeze.push_back(id);
      plan.reached &= status == containerd::Task::PAUSED || !(runs || running || frozen);
      break;
    case TaskGoal::kKilled:
      if (running || frozen) plan.kill.push_back(id);
      if (frozen) plan.thaw.push_back(id);
      plan.reached &= !(runs || running || frozen);
      break;
  }
}

}  // namespace

TaskPlan PlanTasks(TaskGoal goal, const TaskListing& listing) {
  absl::flat_hash_map<std::string, TaskStatus> statuses;
  for (const containerd::Task& task : listing.tasks.tasks()) statuses[task.id()] = task.status();

  TaskPlan plan;
  for (const cri::Container& container : listing.containers.containers()) {
    if (!container.labels().contains(kPodUidLabel)) continue;
    const bool runs = container.state() == cri::CONTAINER_RUNNING;
    PlanTask(goal, container.id(), runs, statuses[container.id()], plan);
  }
  if (goal != TaskGoal::kKilled) return plan;
  for (const cri::PodSandbox& sandbox : listing.sandboxes.items()) {
    if (!sandbox.labels().contains(kPodUidLabel)) continue;
    const bool runs = sandbox.state() == cri::SANDBOX_READY;
    PlanTask(goal, sandbox.id(), runs, statuses[sandbox.id()], plan);
  }
  return plan;
}

}  // namespace pinnace
