#include "services/kubelet-agent/runtimes/cri/pod_plan.h"

#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <gtest/gtest.h>

#include "services/kubelet-agent/runtimes/cri/pod_report.h"

namespace pinnace::kubelet_agent {
namespace {

constexpr absl::Time kExitTime = absl::FromUnixSeconds(1000);

// A pod in a ready sandbox. A run's id is its container's name and its attempt.
class Scene {
 public:
  explicit Scene(const std::string& restart_policy) {
    pod_.mutable_spec()->set_restart_policy(restart_policy);
    contents_.sandboxes.push_back({.id = "box", .ready = true});
  }

  Scene& Init(const std::string& name) {
    return Add(*pod_.mutable_spec()->add_init_containers(), name);
  }
  Scene& Main(const std::string& name) { return Add(*pod_.mutable_spec()->add_containers(), name); }
  Scene& Sidecar(const std::string& name) {
    Init(name);
    last_->set_restart_policy("Always");
    return *this;
  }

  // Running() and Exited() add a run of the container that was last named.
  Scene& Running() {
    Run(0).set_state(cri::CONTAINER_RUNNING);
    notes_.runs[contents_.runs[0].id()].probe_results.started = true;
    return *this;
  }
  Scene& Exited(int code, uint32_t attempt = 0, absl::Duration ran = absl::Seconds(1)) {
    cri::ContainerStatus& status = Run(attempt);
    status.set_state(cri::CONTAINER_EXITED);
    status.set_exit_code(code);
    status.set_started_at(absl::ToUnixNanos(kExitTime - ran));
    status.set_finished_at(absl::ToUnixNanos(kExitTime));
    return *this;
  }

  Scene& SandboxDead() {
    contents_.sandboxes[0].ready = false;
    return *this;
  }
  Scene& Released() {
    notes_.released.insert("box");
    return *this;
  }
  Scene& Stopping() {
    notes_.stopping = true;
    return *this;
  }

  // Does what the runtime does at a shutdown: marks what is alive, and tells the pod.
  Scene& NodeShuttingDown() {
    notes_.node_shutting_down = true;
    notes_.interrupted.insert("box");
    for (const ContainerRun& run : contents_.runs) {
      if (run.alive()) notes_.interrupted.insert(run.id());
    }
    return *this;
  }
  // What was alive has exited with `code`, and a new agent finds it so.
  Scene& NodeBack(int code) {
    notes_.node_shutting_down = false;
    for (ContainerRun& run : contents_.runs) {
      if (!run.alive()) continue;
      run.status.set_state(cri::CONTAINER_EXITED);
      run.status.set_exit_code(code);
    }
    return SandboxDead().Released();
  }
  Scene& NewSandbox() {
    contents_.sandboxes.insert(contents_.sandboxes.begin(),
                               {.id = "new", .attempt = 1, .ready = true});
    return *this;
  }

  std::string Plan() const {
    const PodPlan plan =
        PlanPod(pod_, contents_, notes_, AssessPod(pod_, contents_, notes_, kExitTime));
    std::vector<std::string> steps;
    if (plan.new_sandbox) steps.push_back(absl::StrCat("make sandbox ", *plan.new_sandbox));
    for (const StartAction& action : plan.start) {
      steps.push_back(absl::StrCat("start ", action.name, action.attempt));
    }
    for (const StopAction& action : plan.stop) {
      steps.push_back((action.hold_signal ? "then stop " : "stop ") + action.id);
    }
    for (const std::string& id : plan.stop_sandboxes) steps.push_back("stop " + id);
    for (const std::string& id : plan.remove_runs) steps.push_back("remove " + id);
    if (plan.again_at != absl::InfiniteFuture()) {
      steps.push_back("wait " + absl::FormatDuration(plan.again_at - kExitTime));
    }
    return absl::StrJoin(steps, ", ");
  }

  // Returns what ReportPod() says of the first main container, and whether the pod has ended.
  std::string Report() const {
    const PodState state =
        ReportPod(pod_, contents_, notes_, AssessPod(pod_, contents_, notes_, kExitTime));
    const v1::ContainerStatus& container = state.containers.at(0);
    std::string text = container.state().waiting().reason();
    if (container.state().has_running()) text = "running";
    if (container.state().has_terminated()) {
      text = absl::StrCat("exited with ", container.state().terminated().exit_code());
    }
    if (text == "CrashLoopBackOff") text = container.state().waiting().message();
    if (container.restart_count() > 0) absl::StrAppend(&text, ", run ", container.restart_count());
    if (!state.initialized) text += ", not initialized";
    return state.ended ? text + ", ended" : text;
  }

 private:
  Scene& Add(v1::Container& container, const std::string& name) {
    container.set_name(name);
    container.set_image("image");
    last_ = &container;
    return *this;
  }

  cri::ContainerStatus& Run(uint32_t attempt) {
    cri::ContainerStatus& status =
        contents_.runs.insert(contents_.runs.begin(), {.sandbox_id = "box"})->status;
    status.set_id(absl::StrCat(last_->name(), attempt));
    status.mutable_metadata()->set_name(last_->name());
    status.mutable_metadata()->set_attempt(attempt);
    (*status.mutable_annotations())[kSpecImageAnnotation] = "image";
    (*status.mutable_annotations())[kStreakAnnotation] = absl::StrCat(attempt);
    return status;
  }

  v1::Pod pod_;
  v1::Container* last_ = nullptr;
  RuntimePod contents_;
  PodNotes notes_;
};

TEST(PodPlanTest, AShutdownOfTheNodeStopsContainersAndStartsNone) {
  EXPECT_EQ(Scene("Always").Main("app").NodeShuttingDown().Plan(), "stop box");
  EXPECT_EQ(Scene("Never").Sidecar("a").Running().Main("app").Running().NodeShuttingDown().Plan(),
            "stop app0, then stop a0");
}

TEST(PodPlanTest, WhatAShutdownInterruptedRunsAgainHoweverItExited) {
  for (const char* policy : {"Always", "OnFailure", "Never"}) {
    for (const int code : {0, 143}) {
      SCOPED_TRACE(absl::StrCat(policy, " ", code));
      Scene scene(policy);
      scene.Main("app").Running().NodeShuttingDown().NodeBack(code);
      EXPECT_EQ(scene.Plan(), "make sandbox 1");
      EXPECT_EQ(scene.NewSandbox().Plan(), "start app1");
    }
  }
}

TEST(PodPlanTest, WhatHadFinishedBeforeAShutdownDoesNotRunAgain) {
  Scene scene("Never");
  scene.Main("done").Exited(0).Main("app").Running().NodeShuttingDown().NodeBack(143);
  EXPECT_EQ(scene.NewSandbox().Plan(), "start app1");
  EXPECT_EQ(Scene("Never").Main("app").Exited(0).NodeShuttingDown().NodeBack(0).Plan(), "");
  EXPECT_EQ(Scene("Never").Main("app").Running().NodeBack(255).Plan(), "");  // A crash.
}

TEST(PodPlanTest, StartsContainersInTurn) {
  EXPECT_EQ(Scene("Always").Init("a").Init("b").Main("app").Plan(), "start a0");
  EXPECT_EQ(Scene("Always").Init("a").Running().Main("app").Plan(), "");
  EXPECT_EQ(Scene("Always").Init("a").Exited(0).Init("b").Main("app").Plan(), "start b0");
  EXPECT_EQ(Scene("Always").Init("a").Exited(1).Main("app").Plan(), "start a1");
  EXPECT_EQ(Scene("Always").Sidecar("a").Running().Main("app").Plan(), "start app0");
}

TEST(PodPlanTest, RestartsAsThePolicySays) {
  EXPECT_EQ(Scene("Always").Main("app").Exited(0).Plan(), "start app1");
  EXPECT_EQ(Scene("OnFailure").Main("app").Exited(1).Plan(), "start app1");
  EXPECT_EQ(Scene("OnFailure").Main("app").Exited(0).Plan(), "stop box");
  EXPECT_EQ(Scene("Never").Main("app").Exited(1).Plan(), "stop box");
  EXPECT_EQ(Scene("Never").Init("a").Exited(1).Main("app").Plan(), "stop box");
  EXPECT_EQ(Scene("Never").Sidecar("a").Exited(0).Main("app").Running().Plan(), "start a1");
}

TEST(PodPlanTest, BacksOffUntilARunLasts) {
  EXPECT_EQ(Scene("Always").Main("app").Exited(1, 1).Plan(), "wait 10s");
  EXPECT_EQ(Scene("Always").Main("app").Exited(1, 3).Plan(), "wait 40s");
  EXPECT_EQ(Scene("Always").Main("app").Exited(1, 90).Plan(), "wait 5m");
  EXPECT_EQ(Scene("Always").Main("app").Exited(1, 3, absl::Minutes(10)).Plan(), "start app4");
}

TEST(PodReportTest, SaysWhatEachContainerIsDoing) {
  const std::string restarting = " restarting failed container=app pod=_(), run ";
  const struct {
    Scene scene;
    std::string want;
  } cases[] = {
      {Scene("Always").Main("app"), "ContainerCreating"},
      {Scene("Always").Init("a").Running().Main("app"), "PodInitializing, not initialized"},
      {Scene("Always").Init("a").Exited(0).Main("app").Running(), "running"},
      {Scene("Always").Main("app").Exited(1), "exited with 1"},
      {Scene("Always").Main("app").Exited(1, 3), "back-off 40s" + restarting + "3"},
      {Scene("Always").Main("app").Exited(1, 4), "back-off 1m20s" + restarting + "4"},
      {Scene("Always").Main("app").Exited(1, 9), "back-off 5m0s" + restarting + "9"},
      {Scene("Never").Main("app").Exited(0), "exited with 0"},
      {Scene("Never").Main("app").Exited(0).Released(), "exited with 0, ended"},
      {Scene("Never").Main("app").Running().NodeShuttingDown().NodeBack(143), "NodeShutdown"},
  };
  for (const auto& c : cases) EXPECT_EQ(c.scene.Report(), c.want);
}

TEST(PodPlanTest, KeepsTwoRuns) {
  EXPECT_EQ(Scene("Always").Main("app").Exited(1, 0).Exited(1, 1).Exited(1, 2).Plan(),
            "remove app0, wait 20s");
}

TEST(PodPlanTest, StopsSidecarsLastAndInReverse) {
  EXPECT_EQ(Scene("Always")
                .Sidecar("a")
                .Running()
                .Sidecar("b")
                .Running()
                .Main("app")
                .Running()
                .Stopping()
                .Plan(),
            "stop app0, then stop b0, then stop a0");
  EXPECT_EQ(Scene("Never").Sidecar("a").Running().Main("app").Exited(0).Plan(), "stop a0");
}

TEST(PodPlanTest, ReplacesADeadSandboxOnceItIsEmptyAndReleased) {
  EXPECT_EQ(Scene("Always").Main("app").Running().SandboxDead().Plan(), "stop app0");
  EXPECT_EQ(Scene("Always").Main("app").Exited(137).SandboxDead().Plan(), "stop box");
  EXPECT_EQ(Scene("Always").Main("app").Exited(137).SandboxDead().Released().Plan(),
            "make sandbox 1");
  EXPECT_EQ(Scene("Never").Main("app").Exited(137).SandboxDead().Released().Plan(), "");
}

}  // namespace
}  // namespace pinnace::kubelet_agent
