#include "services/kubelet-agent/faults/task_plan.h"

#include <optional>
#include <string>

#include <absl/strings/str_cat.h>
#include <gtest/gtest.h>

namespace pinnace {
namespace {

std::string PlanText(const TaskPlan& plan) {
  std::string text;
  for (const std::string& id : plan.kill) absl::StrAppend(&text, "kill ", id, ", ");
  for (const std::string& id : plan.freeze) absl::StrAppend(&text, "freeze ", id, ", ");
  for (const std::string& id : plan.thaw) absl::StrAppend(&text, "thaw ", id, ", ");
  return text + (plan.reached ? "reached" : "wait");
}

void AddTask(TaskListing& listing, const std::string& id, containerd::Task::Status status) {
  containerd::Task& task = *listing.tasks.add_tasks();
  task.set_id(id);
  task.set_status(status);
}

TEST(TaskPlanTest, BringsAContainerToEachGoal) {
  using containerd::Task;
  const struct {
    std::string name;
    cri::ContainerState state;
    std::optional<Task::Status> task;
    std::string to_run;
    std::string to_freeze;
    std::string to_kill;
  } cases[] = {
      {"running", cri::CONTAINER_RUNNING, Task::RUNNING, "reached", "freeze c, wait",
       "kill c, wait"},
      {"frozen", cri::CONTAINER_RUNNING, Task::PAUSED, "thaw c, wait", "reached",
       "kill c, thaw c, wait"},
      {"freezing", cri::CONTAINER_RUNNING, Task::PAUSING, "thaw c, wait", "wait",
       "kill c, thaw c, wait"},
      {"frozen across a restart of containerd", cri::CONTAINER_UNKNOWN, Task::PAUSED,
       "thaw c, wait", "reached", "kill c, thaw c, wait"},
      {"just started", cri::CONTAINER_CREATED, Task::RUNNING, "reached", "freeze c, wait",
       "kill c, wait"},
      {"just exited", cri::CONTAINER_RUNNING, Task::STOPPED, "reached", "wait", "wait"},
      {"its task does not answer", cri::CONTAINER_RUNNING, std::nullopt, "reached", "wait", "wait"},
      {"exited", cri::CONTAINER_EXITED, std::nullopt, "reached", "reached", "reached"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    TaskListing listing;
    cri::Container& container = *listing.containers.add_containers();
    container.set_id("c");
    container.set_state(c.state);
    (*container.mutable_labels())[kPodUidLabel] = "uid";
    if (c.task) AddTask(listing, "c", *c.task);
    EXPECT_EQ(PlanText(PlanTasks(TaskGoal::kRunning, listing)), c.to_run);
    EXPECT_EQ(PlanText(PlanTasks(TaskGoal::kFrozen, listing)), c.to_freeze);
    EXPECT_EQ(PlanText(PlanTasks(TaskGoal::kKilled, listing)), c.to_kill);
  }
}

TEST(TaskPlanTest, KillsSandboxesAndLeavesWhatIsNoPods) {
  TaskListing listing;
  for (const char* id : {"sandbox", "trial"}) {
    cri::PodSandbox& sandbox = *listing.sandboxes.add_items();
    sandbox.set_id(id);
    sandbox.set_state(cri::SANDBOX_READY);
    AddTask(listing, id, containerd::Task::RUNNING);
  }
  (*listing.sandboxes.mutable_items(0)->mutable_labels())[kPodUidLabel] = "uid";
  listing.containers.add_containers()->set_id("foreign");
  AddTask(listing, "foreign", containerd::Task::RUNNING);

  EXPECT_EQ(PlanText(PlanTasks(TaskGoal::kFrozen, listing)), "reached");
  EXPECT_EQ(PlanText(PlanTasks(TaskGoal::kKilled, listing)), "kill sandbox, wait");
}

}  // namespace
}  // namespace pinnace
