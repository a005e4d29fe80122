#include <map>
#include <string>
#include <utility>

#include <absl/strings/str_cat.h>
#include <gtest/gtest.h>

#include "libs/base/virtual_time.h"
#include "services/kubelet-agent/health_tracker.h"
#include "services/kubelet-agent/runtimes/cri/cgroup_driver.h"
#include "services/kubelet-agent/runtimes/cri/oom_kills.h"
#include "services/kubelet-agent/runtimes/cri/runtime_conditions.h"
#include "services/kubelet-agent/runtimes/cri/sandbox_trial.h"

namespace pinnace::kubelet_agent {
namespace {

std::string HealthText(const std::optional<absl::Status>& health) {
  if (!health) return "unknown";
  return health->ok() ? "ok" : std::string(health->message());
}

// A runtime that has only sandboxes. As in containerd, a sandbox that fails to start stays if it
// cannot be stopped.
class SandboxKeepingCri final : public Cri {
 public:
  explicit SandboxKeepingCri(Executor& executor) : executor_(executor) {}

  absl::Status run_error;
  absl::Status stop_error;
  std::map<std::string, uint32_t> attempts;  // By sandbox id.
  int runs = 0;

 private:
  Handle Send(const Message& request, absl::Duration, Reply<std::string> reply) override {
    return executor_.RunAfter(
        {}, [answer = Answer(request), reply = std::move(reply)]() mutable { reply(answer); });
  }

  absl::StatusOr<std::string> Answer(const Message& request) {
    if (const auto* run = dynamic_cast<const cri::RunPodSandboxRequest*>(&request)) {
      ++runs;
      const std::string id = absl::StrCat(absl::Hex(runs, absl::kZeroPad16), std::string(48, 'a'));
      if (run_error.ok() || !stop_error.ok()) attempts[id] = run->config().metadata().attempt();
      if (run_error.ok()) return "";
      return absl::Status(run_error.code(), absl::StrCat(id, ": ", run_error.message()));
    }
    if (dynamic_cast<const cri::StopPodSandboxRequest*>(&request) && !stop_error.ok()) {
      return stop_error;
    }
    if (const auto* remove = dynamic_cast<const cri::RemovePodSandboxRequest*>(&request)) {
      attempts.erase(remove->pod_sandbox_id());
    }
    if (!dynamic_cast<const cri::ListPodSandboxRequest*>(&request)) return "";
    cri::ListPodSandboxResponse listed;
    for (const auto& [id, attempt] : attempts) {
      cri::PodSandbox& sandbox = *listed.add_items();
      sandbox.set_id(id);
      sandbox.mutable_metadata()->set_attempt(attempt);
    }
    return listed.SerializeAsString();
  }

  Executor& executor_;
};

TEST(SandboxTrialTest, TellsOfALastingFaultOnceAndOfItsEnd) {
  const struct {
    std::string name;
    absl::Status run_error;
    absl::Status stop_error;
    std::string want;  // Each change of health. The fault is mended after a minute.
  } cases[] = {
      {"sound", {}, {}, "ok; "},
      {"broken",
       absl::UnknownError("no runc"),
       {},
       "cannot start a pod sandbox: pinnace-trial: no runc; ok; "},
      {"leaks", absl::UnknownError("no ptp"), absl::UnknownError("no ptp to undo it"),
       "cannot start a pod sandbox: no ptp to undo it; ok; "},
      {"full", absl::UnknownError("no IP addresses available in range set"), {}, "ok; "},
      {"runtime down", absl::UnavailableError("refused"), {}, "ok; "},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    VirtualTime time;
    SandboxKeepingCri cri(time);
    cri.run_error = c.run_error;
    cri.stop_error = c.stop_error;
    const std::string parent = "/pods";
    std::string changes;
    SandboxTrial trial(time.environment(), cri, parent,
                       [&] { absl::StrAppend(&changes, HealthText(trial.health()), "; "); });
    trial.Request();
    time.RunFor(absl::Minutes(1));
    EXPECT_LE(cri.attempts.size(), 3);
    cri.run_error = absl::OkStatus();
    cri.stop_error = absl::OkStatus();
    time.RunFor(absl::Minutes(1));
    EXPECT_EQ(changes, c.want);
    EXPECT_TRUE(cri.attempts.empty());
  }
}

TEST(SandboxTrialTest, APodThatKeepsFailingCostsATrialEveryTenSeconds) {
  VirtualTime time;
  SandboxKeepingCri cri(time);
  const std::string parent = "/pods";
  SandboxTrial trial(time.environment(), cri, parent, [] {});
  for (int second = 0; second < 30; ++second) {
    trial.Request();
    time.RunFor(absl::Seconds(1));
  }
  EXPECT_EQ(cri.runs, 3);
  EXPECT_EQ(HealthText(trial.health()), "ok");
}

TEST(HealthTrackerTest, CountsAFailureOnlyWhenItLasts) {
  const std::pair<std::string, std::string> cases[] = {
      // A check every five seconds: + passes and - fails.
      {"", "unknown"}, {"--", "unknown"}, {"---", "down"}, {"+--", "ok"},
      {"--+--", "ok"}, {"+---", "down"},  {"---+", "ok"},
  };
  for (const auto& [checks, want] : cases) {
    HealthTracker tracker;
    absl::Time now = VirtualTime::kStart;
    for (const char check : checks) {
      tracker.Record(check == '+' ? absl::OkStatus() : absl::UnknownError("down"), now);
      now += absl::Seconds(5);
    }
    EXPECT_EQ(HealthText(tracker.health()), want) << checks;
  }
  EXPECT_EQ(HealthText(WorstOf({absl::OkStatus(), std::nullopt})), "unknown");
  EXPECT_EQ(HealthText(WorstOf({std::nullopt, absl::UnknownError("down")})), "down");
}

TEST(OomKillsTest, AreFoundInTheKernelsLog) {
  const auto read_log = [] {
    return "<6>[8.1] Memory cgroup stats for /pods.slice/cri-containerd-b0b.scope:\n"
           "<6>[8.2] Tasks in /pods.slice/cri-containerd-a1a.scope are going to be killed due to "
           "memory.oom.group set\n";
  };
  const struct {
    std::string id;
    int exit_code;
    std::string want;
  } cases[] = {{"a1a", 137, "OOMKilled"}, {"a1a", 1, "Error"}, {"b0b", 137, "Error"}};
  for (const auto& c : cases) {
    cri::ContainerStatus status;
    status.set_id(c.id);
    status.set_exit_code(c.exit_code);
    status.set_reason("Error");
    RecogniseOomKill(read_log, status);
    EXPECT_EQ(status.reason(), c.want) << c.id << " " << c.exit_code;
  }
}

TEST(RuntimeConditionsTest, BothMustBeReportedAsTrue) {
  const struct {
    std::map<std::string, bool> conditions;
    std::string want;
  } cases[] = {
      {{{"RuntimeReady", true}, {"NetworkReady", true}}, "ok"},
      {{{"RuntimeReady", true}, {"NetworkReady", true}, {"Optional", false}}, "ok"},
      {{{"RuntimeReady", true}, {"NetworkReady", false}},
       "container runtime is not ready: NetworkReady=false reason:Why message:details"},
      {{{"RuntimeReady", false}, {"NetworkReady", false}},
       "container runtime is not ready: RuntimeReady=false reason:Why message:details"},
      {{{"RuntimeReady", true}}, "container runtime is not ready: it does not report NetworkReady"},
      {{}, "container runtime is not ready: it does not report RuntimeReady"},
  };
  for (const auto& c : cases) {
    cri::RuntimeStatus status;
    for (const auto& [type, met] : c.conditions) {
      cri::RuntimeCondition& condition = *status.add_conditions();
      condition.set_type(type);
      condition.set_status(met);
      condition.set_reason("Why");
      condition.set_message("details");
    }
    EXPECT_EQ(HealthText(CheckRuntimeConditions(status)), c.want);
  }
}

TEST(CgroupDriverTest, FollowsTheDefaultRuntime) {
  const auto config = [](const std::string& options) {
    return R"({"containerd": {"defaultRuntimeName": "crun", "runtimes": {
        "runc": {"options": {"SystemdCgroup": true}}, "crun": {"options": )" +
           options + "}}}}";
  };
  const std::pair<std::string, std::string> cases[] = {
      {config(R"({"SystemdCgroup": true})"), "pods.slice"},
      {config(R"({"SystemdCgroup": false})"), "/pods"},
      {config("null"), "/pods"},
      {"{}", "/pods"},
      {"", "/pods"},
  };
  for (const auto& [text, want] : cases) {
    cri::StatusResponse status;
    (*status.mutable_info())["config"] = text;
    EXPECT_EQ(CgroupParentFor(status), want) << text;
  }
}

}  // namespace
}  // namespace pinnace::kubelet_agent
