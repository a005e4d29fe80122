#include "services/kubelet-agent/faults/container_halter.h"

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include "libs/base/virtual_time.h"
#include "services/kubelet-agent/faults/cgroups_fixture.h"

namespace pinnace::kubelet_agent {
namespace {

// Lists one running container, "a".
class OneContainerCri final : public Cri {
 public:
  explicit OneContainerCri(Executor& executor) : executor_(executor) {}

 private:
  Handle Send(const Message& request, absl::Duration, Reply<std::string> reply) override {
    cri::ListContainersResponse listed;
    if (dynamic_cast<const cri::ListContainersRequest*>(&request) != nullptr) {
      cri::Container& container = *listed.add_containers();
      container.set_id("a");
      container.set_state(cri::CONTAINER_RUNNING);
      (*container.mutable_labels())[kPodUidLabel] = "uid";
    }
    return executor_.RunAfter({}, [bytes = listed.SerializeAsString(),
                                   reply = std::move(reply)]() mutable { reply(bytes); });
  }

  Executor& executor_;
};

class ContainerHalterTest : public CgroupsFixture {
 protected:
  void BeginFreeze() {
    halter_.Begin(Halt::kFreeze, [this](const absl::Status& outcome) {
      outcome_ = outcome.ok() ? "done" : std::string(outcome.message());
    });
  }

  VirtualTime time_;
  OneContainerCri cri_{time_};
  const PodCgroups cgroups_{mount_};
  absl::btree_set<std::string> starting_;
  ContainerHalter halter_{time_.environment(), cri_, cgroups_, [this] { return starting_; }};
  std::string outcome_ = "under way";
};

TEST_F(ContainerHalterTest, WaitsForAPodThatIsBeingStarted) {
  Put("freezer/pods/a/freezer.state", "THAWED\n");
  Put("freezer/pods/a/cgroup.procs", "41\n");
  starting_ = {"uid"};
  BeginFreeze();
  time_.RunFor(absl::Seconds(5));
  EXPECT_EQ(Listed(cgroups_), "a thawed;");
  EXPECT_EQ(outcome_, "under way");

  starting_.clear();
  time_.RunFor(absl::Seconds(1));
  EXPECT_EQ(Listed(cgroups_), "a frozen;");
  EXPECT_EQ(outcome_, "done");
}

TEST_F(ContainerHalterTest, ThawsAStalledFreezeAndTriesAgain) {
  Put("freezer/pods/a/cgroup.procs", "41\n");
  Put("freezer/pods/a/freezer.state", "THAWED\n");
  BeginFreeze();
  // The test plays a kernel whose freezes all stall until the third thaw.
  std::vector<int64_t> thawed_at;
  const auto kernel = [&] {
    const std::string written = Content("freezer/pods/a/freezer.state");
    if (written == "THAWED") {
      thawed_at.push_back(absl::ToInt64Milliseconds(time_.Now() - VirtualTime::kStart));
      Put("freezer/pods/a/freezer.state", "THAWED\n");
    } else if (written == "FROZEN" && thawed_at.size() < 3) {
      Put("freezer/pods/a/freezer.state", "FREEZING\n");
    }
    return outcome_ != "under way";
  };
  ASSERT_TRUE(time_.RunUntil(kernel, absl::Seconds(1)));
  EXPECT_EQ(thawed_at, (std::vector<int64_t>{60, 140, 300}));
  EXPECT_EQ(outcome_, "done");
  EXPECT_EQ(Listed(cgroups_), "a frozen;");
}

TEST_F(ContainerHalterTest, ConfirmsNoFreezeThatItCannotSee) {
  BeginFreeze();
  time_.RunFor(absl::Seconds(11));
  EXPECT_EQ(outcome_,
            "after 10s, containerd says that container a runs, but no cgroup shows its processes");
}

}  // namespace
}  // namespace pinnace::kubelet_agent
