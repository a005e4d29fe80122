#include "services/kubelet-agent/pod_status.h"

#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <gtest/gtest.h>

#include "libs/object/conditions.h"
#include "libs/object/encode.h"
#include "tests/support/builders.h"

namespace pinnace::kubelet_agent {
namespace {

constexpr absl::Time kStatusTime = absl::FromUnixSeconds(1000);
constexpr char kHostIp[] = "192.0.2.1";
constexpr char kPodIp[] = "10.244.1.2";

v1::ContainerStatus StatusNamed(const std::string& name, const std::string& fields) {
  return test::FromText<v1::ContainerStatus>(absl::StrCat("name: '", name, "' ", fields));
}

// Returns the phase, and then each condition that is not True, with its reason.
std::string PhaseAndProblems(const v1::PodStatus& status) {
  std::string text = status.phase();
  for (const v1::PodCondition& condition : status.conditions()) {
    if (condition.status() == kTrue) continue;
    absl::StrAppend(&text, " ", condition.type(), "=", condition.reason());
  }
  return text;
}

TEST(PodStatusForTest, DerivesThePhaseAndConditions) {
  const v1::ContainerStatus ready = StatusNamed("app", "ready: true state { running {} }");
  const v1::ContainerStatus waiting = StatusNamed("app", "state { waiting {} }");
  const std::string gate = "spec { readiness_gates { condition_type: 'Gate' } }";
  const std::string unready = " Ready=ContainersNotReady ContainersReady=ContainersNotReady";
  const struct {
    std::string name;
    std::string pod;
    PodState state;
    std::string want;
  } cases[] = {
      {"no sandbox yet",
       "",
       {.containers = {waiting}, .initialized = true},
       "Pending PodReadyToStartContainers=" + unready},
      {"ready", "", {.ip = kPodIp, .containers = {ready}, .initialized = true}, "Running"},
      {"in a crash loop",
       "",
       {.ip = kPodIp,
        .containers = {StatusNamed("app", "state { waiting {} } last_state { terminated {} }")},
        .initialized = true},
       "Running" + unready},
      {"an init container runs",
       "spec { init_containers { name: 'init' } }",
       {.ip = kPodIp,
        .init_containers = {StatusNamed("init", "state { running {} }")},
        .containers = {waiting}},
       "Pending Initialized=ContainersNotInitialized" + unready},
      {"a sidecar is not ready",
       "spec { init_containers { name: 'proxy' restart_policy: 'Always' } }",
       {.ip = kPodIp,
        .init_containers = {StatusNamed("proxy", "started: true state { running {} }")},
        .containers = {ready},
        .initialized = true},
       "Running" + unready},
      {"a closed gate",
       gate,
       {.ip = kPodIp, .containers = {ready}, .initialized = true},
       "Running Ready=ReadinessGatesNotReady"},
      {"an open gate",
       gate + "status { conditions { type: 'Gate' status: 'True' } }",
       {.ip = kPodIp, .containers = {ready}, .initialized = true},
       "Running"},
      {"an ignored gate",
       gate,
       {.ip = kPodIp, .containers = {ready}, .initialized = true, .ignores_gates = true},
       "Running"},
      {"exited with 0",
       "",
       {.ip = kPodIp,
        .containers = {StatusNamed("app", "state { terminated {} }")},
        .initialized = true,
        .ended = true},
       "Succeeded PodReadyToStartContainers= Ready=PodCompleted ContainersReady=PodCompleted"},
      {"exited with 1",
       "",
       {.containers = {StatusNamed("app", "state { terminated { exit_code: 1 } }")},
        .initialized = true,
        .ended = true},
       "Failed PodReadyToStartContainers= Ready=PodFailed ContainersReady=PodFailed"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    v1::Pod pod = test::MakePod("web", {}, c.pod);
    const v1::PodStatus status = PodStatusFor(pod, c.state, kHostIp, kStatusTime);
    EXPECT_EQ(PhaseAndProblems(status), c.want);

    // An unchanged pod must get an equal status later, or it would be written for ever.
    *pod.mutable_status() = status;
    const absl::Time later = kStatusTime + absl::Hours(1);
    EXPECT_EQ(Encode(PodStatusFor(pod, c.state, kHostIp, later)), Encode(status));
  }
}

TEST(PodStatusForTest, ChoosesThePodIp) {
  const struct {
    std::string name;
    std::string pod;
    std::string sandbox_ip;
    std::string want;
  } cases[] = {
      {"its own", "", kPodIp, kPodIp},
      {"the node's", "spec { host_network: true }", kPodIp, kHostIp},
      {"none without a sandbox", "spec { host_network: true }", "", ""},
      {"the last that it had", "status { pod_ip: '10.244.1.9' }", "", "10.244.1.9"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    const v1::PodStatus status =
        PodStatusFor(test::MakePod("web", {}, c.pod), {.ip = c.sandbox_ip}, kHostIp, kStatusTime);
    EXPECT_EQ(status.pod_ip(), c.want);
    EXPECT_EQ(status.host_ip(), kHostIp);
  }
}

TEST(PodStatusForTest, OrdersListsAsTheKubeletDoesAndKeepsResources) {
  const v1::Pod pod = test::MakePod("web", {}, R"(status {
      conditions { type: "PodScheduled" status: "True" }
      container_statuses { name: "b" resources { requests { key: "cpu" value { value: "1" } } } }
    })");
  const v1::PodStatus status = PodStatusFor(
      pod, {.containers = {StatusNamed("b", ""), StatusNamed("a", "")}}, kHostIp, kStatusTime);

  std::vector<std::string> types;
  for (const v1::PodCondition& condition : status.conditions()) types.push_back(condition.type());
  EXPECT_EQ(absl::StrJoin(types, " "),
            "PodReadyToStartContainers Initialized Ready ContainersReady PodScheduled");
  EXPECT_EQ(status.container_statuses(0).name(), "a");
  EXPECT_EQ(status.container_statuses(1).resources().requests().at("cpu").value(), "1");
}

}  // namespace
}  // namespace pinnace::kubelet_agent
