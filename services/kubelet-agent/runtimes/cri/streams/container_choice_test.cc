#include "services/kubelet-agent/runtimes/cri/streams/container_choice.h"

#include <gtest/gtest.h>

#include "tests/support/builders.h"

namespace pinnace::kubelet_agent {
namespace {

TEST(ChooseLoggedRunTest, PicksARunOrSaysWhyThereIsNone) {
  const std::string running = R"(container_id: "containerd://new" state { running {} })";
  const std::string restarted = R"(last_state { terminated { container_id: "containerd://old" } })";
  const std::string waiting = R"(container "app" in pod "web" is waiting to start: )";
  const struct {
    std::string status;
    bool previous;
    std::string want;
  } cases[] = {
      {running + restarted, false, "new"},
      {running + restarted, true, "old"},
      {running, true, R"(previous terminated container "app" in pod "web" not found)"},
      {R"(state { terminated { container_id: "containerd://new" } })" + restarted, false, "new"},
      {"state { terminated {} }", false, R"(container "app" in pod "web" is terminated)"},
      {R"(state { waiting { reason: "CrashLoopBackOff" } })" + restarted, false, "old"},
      {R"(state { waiting { reason: "PodInitializing" } })", false, waiting + "PodInitializing"},
      {R"(state { waiting { reason: "ErrImagePull" } })", false, waiting + "image can't be pulled"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.status);
    const v1::Pod pod =
        test::MakePod("web", {}, R"(status { container_statuses { name: "app" )" + c.status + "}}");
    const absl::StatusOr<std::string> id = ChooseLoggedRun(pod, "", c.previous);
    EXPECT_EQ(id.ok() ? *id : std::string(id.status().message()), c.want);
  }
}

TEST(ChooseContainerTest, NeedsANameAmongSeveral) {
  const v1::Pod pod = test::MakePod(
      "web", {}, R"(spec { containers { name: "b" } init_containers { name: "c" } })");
  EXPECT_EQ(ChooseContainer(pod, "c").value()->name(), "c");
  EXPECT_EQ(ChooseContainer(pod, "d").status().message(), "container d is not valid for pod web");
  EXPECT_EQ(ChooseContainer(pod, "").status().message(),
            "a container name must be specified for pod web, choose one of: [app b]");
}

}  // namespace
}  // namespace pinnace::kubelet_agent
