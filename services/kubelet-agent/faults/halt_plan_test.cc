#include "services/kubelet-agent/faults/halt_plan.h"

#include <optional>
#include <string>

#include <absl/strings/str_cat.h>
#include <gtest/gtest.h>

namespace pinnace::kubelet_agent {
namespace {

std::string PlanText(const HaltPlan& plan) {
  std::string text;
  for (const std::string& id : plan.to_halt) {
    absl::StrAppend(&text, "halt ", id, ";");
  }
  for (const std::string& id : plan.to_await) {
    absl::StrAppend(&text, "await ", id, ";");
  }
  return text;
}

TEST(HaltPlanTest, BelievesTheKernelAndWaitsForTheRuntime) {
  const Cgroup running{.has_processes = true};
  const Cgroup freezing{.freezer = Cgroup::Freezer::kFreezing, .has_processes = true};
  const Cgroup frozen{.freezer = Cgroup::Freezer::kFrozen, .has_processes = true};
  const struct {
    std::string name;
    cri::ContainerState state;
    std::optional<Cgroup> cgroup;
    std::string to_freeze;
    std::string to_kill;
  } cases[] = {
      {"running", cri::CONTAINER_RUNNING, running, "halt c;", "halt c;"},
      {"freezing", cri::CONTAINER_RUNNING, freezing, "halt c;", "halt c;"},
      {"frozen", cri::CONTAINER_RUNNING, frozen, "", "halt c;"},
      {"containerd has lost track of it", cri::CONTAINER_UNKNOWN, running, "halt c;", "halt c;"},
      {"just started", cri::CONTAINER_CREATED, running, "halt c;", "halt c;"},
      {"just exited", cri::CONTAINER_RUNNING, Cgroup(), "", "await c;"},
      {"its cgroup is not to be found", cri::CONTAINER_RUNNING, std::nullopt, "await c;",
       "await c;"},
      {"exited, and a child lives on", cri::CONTAINER_EXITED, running, "halt c;", "halt c;"},
      {"exited", cri::CONTAINER_EXITED, std::nullopt, "", ""},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    HaltListing listing;
    cri::Container& container = *listing.containers.add_containers();
    container.set_id("c");
    container.set_state(c.state);
    (*container.mutable_labels())[kPodUidLabel] = "uid";
    if (c.cgroup) listing.cgroups["c"] = *c.cgroup;
    EXPECT_EQ(PlanText(PlanHalt(Halt::kFreeze, listing)), c.to_freeze);
    EXPECT_EQ(PlanText(PlanHalt(Halt::kKill, listing)), c.to_kill);
  }
}

TEST(HaltPlanTest, KillsSandboxesAndLeavesWhatBelongsToNoPod) {
  HaltListing listing;
  for (const char* id : {"sandbox", "trial"}) {
    cri::PodSandbox& sandbox = *listing.sandboxes.add_items();
    sandbox.set_id(id);
    sandbox.set_state(cri::SANDBOX_READY);
    listing.cgroups[id].has_processes = true;
  }
  (*listing.sandboxes.mutable_items(0)->mutable_labels())[kPodUidLabel] = "uid";
  listing.containers.add_containers()->set_id("foreign");
  listing.cgroups["foreign"].has_processes = true;

  EXPECT_EQ(PlanText(PlanHalt(Halt::kFreeze, listing)), "");
  EXPECT_EQ(PlanText(PlanHalt(Halt::kKill, listing)), "halt sandbox;");
}

TEST(HaltPlanTest, LeavesOnlyThePodsThatAreStarting) {
  HaltListing listing{.starting_pods = {"new"}};
  for (const char* name : {"new", "old"}) {
    cri::Container& container = *listing.containers.add_containers();
    container.set_id(name);
    container.set_state(cri::CONTAINER_RUNNING);
    (*container.mutable_labels())[kPodUidLabel] = name;
    listing.cgroups[name].has_processes = true;
  }
  EXPECT_EQ(PlanText(PlanHalt(Halt::kFreeze, listing)), "halt old;");
  EXPECT_EQ(PlanText(PlanHalt(Halt::kKill, listing)), "halt old;");
}

}  // namespace
}  // namespace pinnace::kubelet_agent
