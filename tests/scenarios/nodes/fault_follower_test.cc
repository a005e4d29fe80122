#include "services/kubelet-agent/faults/fault_follower.h"

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <gtest/gtest.h>

#include "libs/object/well_known.h"
#include "tools/simulation/virtual_cluster.h"

namespace pinnace {
namespace {

// The follower is a process of its own beside the simulated agent of node-1.
class FaultFollowerTest : public testing::Test {
 protected:
  FaultFollowerTest() {
    cluster_.AddProcess(
        {Identity::Role::kAgent, "follower", {"node-1"}}, [this](Environment env, Client& client) {
          auto follower = std::make_shared<kubelet_agent::FaultFollower>(
              env, client, "node-1", [this](v1::Fault::Type type, kubelet_agent::OnApplied done) {
                if (apply_result_.ok()) applied_ = type;
                done(apply_result_);
              });
          follower_ = follower.get();
          return follower;
        });
  }

  void Inject(const std::string& target, v1::Fault::Type type, absl::Duration delay = {}) {
    ASSERT_EQ(cluster_.Inject(MakeFault(target, type, delay)), absl::OkStatus());
  }

  std::optional<v1::Fault::Type> AppliedFaultSoon() {
    cluster_.RunFor(absl::Seconds(2));
    return applied_;
  }

  absl::Status Confirm(v1::Fault::Type expected) {
    std::optional<absl::Status> outcome;
    const Handle wait =
        follower_->Confirm(expected, [&](absl::Status status) { outcome = std::move(status); });
    EXPECT_TRUE(cluster_.RunUntil([&] { return outcome.has_value(); }, absl::Milliseconds(50)));
    return outcome.value_or(absl::UnknownError(""));
  }

  absl::Status apply_result_;  // What the node answers when it is told to apply a fault.
  std::optional<v1::Fault::Type> applied_;
  kubelet_agent::FaultFollower* follower_ = nullptr;
  VirtualCluster cluster_{{.nodes = 1}};
};

TEST_F(FaultFollowerTest, FollowsEachFaultUnasked) {
  EXPECT_EQ(AppliedFaultSoon(), kNoFault);
  for (const auto type : {v1::Fault::PAUSE, v1::Fault::PARTITION, v1::Fault::STOP}) {
    Inject("zone/zone-a", type);
    EXPECT_EQ(AppliedFaultSoon(), type);
  }
  Inject("node/node-1", v1::Fault::DELAY, absl::Hours(1));
  EXPECT_EQ(AppliedFaultSoon(), kNoFault);
  Inject("node/node-1", v1::Fault::PAUSE);
  EXPECT_EQ(AppliedFaultSoon(), v1::Fault::PAUSE);
}

TEST_F(FaultFollowerTest, AFaultOfTheApiServerNeitherCausesNorHidesOneOfTheNode) {
  for (const auto type : {v1::Fault::PAUSE, v1::Fault::PARTITION, v1::Fault::STOP}) {
    Inject(kApiServerName, type);
    EXPECT_EQ(AppliedFaultSoon(), kNoFault);
    Inject("node/node-1", v1::Fault::PAUSE);
    EXPECT_EQ(AppliedFaultSoon(), v1::Fault::PAUSE);
    ASSERT_EQ(cluster_.Heal("node/node-1"), absl::OkStatus());
    EXPECT_EQ(AppliedFaultSoon(), kNoFault);
  }
}

TEST_F(FaultFollowerTest, ChangesNothingUntilTheApiServerHasAnswered) {
  Inject("node/node-1", v1::Fault::PAUSE);
  EXPECT_EQ(AppliedFaultSoon(), v1::Fault::PAUSE);
  cluster_.Kill(kApiServerName);
  EXPECT_EQ(AppliedFaultSoon(), v1::Fault::PAUSE);
  cluster_.Kill("follower");
  cluster_.Start("follower");
  EXPECT_EQ(AppliedFaultSoon(), v1::Fault::PAUSE);
  cluster_.Start(kApiServerName);
  EXPECT_EQ(AppliedFaultSoon(), v1::Fault::PAUSE);

  cluster_.Kill("follower");
  ASSERT_EQ(cluster_.Heal(kAllTargets), absl::OkStatus());
  cluster_.Start("follower");
  EXPECT_EQ(AppliedFaultSoon(), kNoFault);
}

TEST_F(FaultFollowerTest, ConfirmsOnlyWhatTheTableSaysAndTheNodeHasDone) {
  EXPECT_TRUE(absl::IsAborted(Confirm(v1::Fault::STOP)));
  EXPECT_EQ(applied_, kNoFault);

  apply_result_ = absl::NotFoundError("no nft");
  Inject("node/node-1", v1::Fault::PARTITION);
  EXPECT_EQ(Confirm(v1::Fault::PARTITION), apply_result_);
  apply_result_ = absl::OkStatus();
  EXPECT_EQ(AppliedFaultSoon(), v1::Fault::PARTITION);

  Inject("node/node-1", v1::Fault::PAUSE);
  EXPECT_EQ(Confirm(v1::Fault::PAUSE), absl::OkStatus());
  EXPECT_EQ(applied_, v1::Fault::PAUSE);
}

TEST_F(FaultFollowerTest, AShutdownEndsAPauseButNoPartition) {
  Inject("node/node-1", v1::Fault::PAUSE);
  EXPECT_EQ(AppliedFaultSoon(), v1::Fault::PAUSE);
  follower_->ShutDown();
  EXPECT_EQ(AppliedFaultSoon(), kNoFault);
  Inject("node/node-1", v1::Fault::PARTITION);
  EXPECT_EQ(AppliedFaultSoon(), v1::Fault::PARTITION);
}

}  // namespace
}  // namespace pinnace
