#pragma once

#include <functional>
#include <string>
#include <vector>

#include "libs/base/environment.h"
#include "services/kubelet-agent/faults/task_plan.h"
#include "services/kubelet-agent/network/converger.h"
#include "services/kubelet-agent/runtimes/cri/streams/containerd_api.h"

namespace pinnace {

// Kills, freezes or thaws the processes of all of a node's pods: it lists them and does what
// task_plan.h says, until a listing shows the goal. CRI cannot freeze, so it asks containerd.
class TaskControl {
 public:
  // `is_making` says whether the agent may be starting something that no listing shows yet.
  TaskControl(Environment env, Cri& cri, ContainerdApi& containerd,
              std::function<bool()> is_making);

  // One at a time. It gives up after ten seconds.
  void Reach(TaskGoal goal, OnApplied done);

 private:
  void ListSandboxes();
  void ListContainers();
  void ListTasks();
  void Act();
  void Thaw(const std::vector<std::string>& ids);
  void Call(absl::string_view method, const Message& request);
  // Runs `then` once every Call() has ended.
  void AfterCalls(Task then);
  void Finish(const absl::Status& outcome);

  Environment env_;
  Cri& cri_;
  ContainerdApi& containerd_;
  const std::function<bool()> is_making_;

  TaskGoal goal_ = TaskGoal::kRunning;
  OnApplied done_;
  absl::Time deadline_;
  bool was_making_ = false;  // As the listing began.
  TaskListing listing_;
  int calls_under_way_ = 0;
  Task after_calls_;
  absl::Status last_refusal_;
  Handle step_;
};

}  // namespace pinnace
