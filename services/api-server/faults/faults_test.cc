#include "libs/object/well_known.h"
#include "pinnace/v1/lease.pb.h"
#include "services/api-server/faults/fault_control.h"
#include "services/api-server/registry/registry_fixture.h"

namespace pinnace::api_server {
namespace {

using test::IsOk;
using test::MakeNode;
using testing::ElementsAre;
using testing::HasSubstr;

class FaultsTest : public RegistryFixture {
 protected:
  FaultsTest() {
    Restart({.enable_faults = true});
    Create(MakeNode("a", {{kZoneLabel, "east"}}));
    Create(MakeNode("b", {{kZoneLabel, "east"}}));
    Create(MakeNode("c", {{kZoneLabel, "west"}}));
  }

  FaultControl& faults() { return *registry_->Faults(kAdmin).value(); }

  absl::Status Await(absl::FunctionRef<void(Reply<FaultChange>)> call) {
    std::optional<absl::Status> answer;
    call([&](const absl::StatusOr<FaultChange>& change) {
      answer = change.status();
      to_confirm_.clear();
      if (!change.ok()) return;
      for (const RealNodeFault& real : change->real_nodes) {
        to_confirm_.push_back(
            absl::StrCat(real.node->name(), " ", v1::Fault::Type_Name(real.type)));
      }
    });
    EXPECT_TRUE(time_.RunUntil([&] { return answer.has_value(); }, absl::Seconds(1)));
    return answer.value_or(absl::UnknownError(""));
  }
  absl::Status Inject(const std::string& target, v1::Fault::Type type, absl::Duration delay = {}) {
    return Await(
        [&](auto reply) { faults().Inject(MakeFault(target, type, delay), std::move(reply)); });
  }
  absl::Status Heal(const std::string& target) {
    return Await([&](auto reply) { faults().Heal(target, std::move(reply)); });
  }
  std::vector<std::string> InForce() {
    std::vector<std::string> words;
    const v1::FaultList list = faults().List();
    for (const v1::Fault& fault : list.faults()) words.push_back(Describe(fault));
    return words;
  }

  static Write Heartbeat(const std::string& node) {
    v1::Lease lease;
    lease.mutable_metadata()->set_namespace_(kNodeLeaseNamespace);
    lease.mutable_metadata()->set_name(node);
    return Write::ToCreate(lease);
  }
  bool WasHeard(const std::string& node) {
    return disk_.Find(kinds::kLease, {kNodeLeaseNamespace, node}) != nullptr;
  }

  std::vector<std::string> to_confirm_;  // "NODE TYPE" for the real nodes of the last change.
  const Identity agent_a_{Identity::Role::kAgent, "a", {"a"}};
  const Identity shared_agent_{Identity::Role::kAgent, "agent-1", {"a", "b", "c"}};
};

TEST_F(FaultsTest, APartitionEndsWatchesAndRefusesCallsUntilHealed) {
  const auto watch = Watch({.selections = {{&kinds::kNode}}}, agent_a_);
  ASSERT_THAT(Inject("node/a", v1::Fault::PARTITION), IsOk());

  EXPECT_TRUE(absl::IsUnavailable(watch->end));
  EXPECT_FALSE(IsStopOrder(watch->end));
  EXPECT_TRUE(absl::IsUnavailable(registry_->Get(agent_a_, kinds::kNode, {.name = "a"}).status()));
  EXPECT_TRUE(absl::IsUnavailable(Commit(Heartbeat("a"), agent_a_).status));
  EXPECT_FALSE(WasHeard("a"));

  ASSERT_THAT(Heal("node/a"), IsOk());
  EXPECT_THAT(Commit(Heartbeat("a"), agent_a_).status, IsOk());
}

TEST_F(FaultsTest, AStopTellsOnlyItsTargetToForget) {
  const auto watch = Watch({.selections = {{&kinds::kNode}}}, agent_a_);
  ASSERT_THAT(Inject("node/a", v1::Fault::STOP), IsOk());
  EXPECT_TRUE(IsStopOrder(watch->end));

  ASSERT_THAT(Heal("all"), IsOk());
  ASSERT_THAT(Inject("api-server", v1::Fault::STOP), IsOk());
  EXPECT_FALSE(IsStopOrder(Watch({.selections = {{&kinds::kNode}}}, agent_a_)->end));
  EXPECT_TRUE(absl::IsUnavailable(Commit(Heartbeat("a")).status));
}

TEST_F(FaultsTest, APausedCallersWritesLandWhenItIsHealed) {
  ASSERT_THAT(Inject("node/a", v1::Fault::PAUSE), IsOk());
  const auto answer = Send({.writes = {Heartbeat("a")}}, agent_a_);
  time_.RunFor(absl::Minutes(1));
  EXPECT_FALSE(answer->has_value());
  EXPECT_FALSE(WasHeard("a"));

  ASSERT_THAT(Heal("node/a"), IsOk());
  time_.RunFor(absl::Seconds(1));
  EXPECT_TRUE(answer->has_value());
  EXPECT_TRUE(WasHeard("a"));
}

TEST_F(FaultsTest, ADroppedReplyHidesACommittedWrite) {
  ASSERT_THAT(Inject("client", v1::Fault::DROP_REPLIES), IsOk());
  EXPECT_TRUE(IsOutcomeUnknown(Commit(Heartbeat("a")).status));
  EXPECT_TRUE(WasHeard("a"));
}

TEST_F(FaultsTest, ADelayHoldsBackRepliesAndWatches) {
  ASSERT_THAT(Inject("client", v1::Fault::DELAY, absl::Seconds(3)), IsOk());
  const auto watch = Watch({.selections = {{&kinds::kNode}}});
  const auto answer = Send({.writes = {Heartbeat("a")}});
  time_.RunFor(absl::Seconds(2));
  EXPECT_TRUE(WasHeard("a"));
  EXPECT_FALSE(answer->has_value());
  EXPECT_THAT(watch->Events(), ElementsAre());

  time_.RunFor(absl::Seconds(2));
  EXPECT_TRUE(answer->has_value());
  EXPECT_THAT(watch->Events(), ElementsAre("+a", "+b", "+c"));
}

TEST_F(FaultsTest, ReachesSingleNodesOfASharedAgent) {
  ASSERT_THAT(Inject("node/a", v1::Fault::PARTITION), IsOk());
  ASSERT_THAT(Inject("node/b", v1::Fault::DROP_REPLIES), IsOk());

  const Results results =
      CommitBatch({.writes = {Heartbeat("a"), Heartbeat("b"), Heartbeat("c")}}, shared_agent_);

  std::vector<std::string> fates;
  for (int i = 0; i < 3; ++i) {
    fates.push_back(absl::StrCat(WasHeard(shared_agent_.nodes[i]) ? "stored, " : "lost, ",
                                 ReasonOf(results.value()[i])));
  }
  EXPECT_THAT(fates,
              ElementsAre("lost, NodeCutOffByFault", "stored, ServiceUnavailable", "stored, ok"));
}

TEST_F(FaultsTest, AZoneStandsForItsNodesAndFaultsOutlastARestart) {
  ASSERT_THAT(Inject("zone/east", v1::Fault::DELAY, absl::Milliseconds(1500)), IsOk());
  ASSERT_THAT(Inject("node/b", v1::Fault::PARTITION), IsOk());
  Restart({.enable_faults = true});
  EXPECT_THAT(InForce(),
              ElementsAre("node/a has its replies delayed by 1.5s", "node/b is cut off"));

  ASSERT_THAT(Heal("zone/east"), IsOk());
  EXPECT_THAT(InForce(), ElementsAre());
  EXPECT_EQ(disk_.Find(kinds::kConfigMap, {kSystemNamespace, FaultControl::kConfigMap}), nullptr);
}

TEST_F(FaultsTest, OnlyRealNodesThatAreOrWereCutOffHaveToConfirm) {
  v1::Node real = MakeNode("real", {{kZoneLabel, "east"}});
  real.mutable_status()->mutable_daemon_endpoints()->mutable_kubelet_endpoint()->set_port(10250);
  Create(real);
  const struct {
    std::string target;
    v1::Fault::Type type;  // kNoFault stands for a Heal().
    std::vector<std::string> want;
  } steps[] = {
      {"node/real", kNoFault, {}},
      {"node/real", v1::Fault::DROP_REPLIES, {}},
      {"zone/east", v1::Fault::PAUSE, {"real PAUSE"}},
      {"node/real", v1::Fault::PAUSE, {"real PAUSE"}},
      {"api-server", v1::Fault::PARTITION, {}},
      {"node/real", v1::Fault::DROP_REPLIES, {"real TYPE_UNSPECIFIED"}},
      {"node/real", v1::Fault::STOP, {"real STOP"}},
      {"all", kNoFault, {"real TYPE_UNSPECIFIED"}},
  };
  for (const auto& step : steps) {
    ASSERT_THAT(step.type == kNoFault ? Heal(step.target) : Inject(step.target, step.type), IsOk());
    EXPECT_EQ(to_confirm_, step.want) << step.target << " " << step.type;
  }
}

TEST_F(FaultsTest, IsOnlyForAdministratorsAndOnlyWhenEnabled) {
  EXPECT_TRUE(absl::IsPermissionDenied(registry_->Faults(agent_a_).status()));
  ASSERT_THAT(Inject("node/a", v1::Fault::PARTITION), IsOk());

  Restart();
  EXPECT_THAT(std::string(registry_->Faults(kAdmin).status().message()),
              HasSubstr("--enable-faults"));
  EXPECT_THAT(Commit(Heartbeat("a"), agent_a_).status, IsOk());
}

TEST_F(FaultsTest, RefusesWhatMakesNoSense) {
  const struct {
    std::string target;
    v1::Fault::Type type;
    std::string want;
  } cases[] = {
      {"a", v1::Fault::STOP, "write node/a"},
      {"node/z", v1::Fault::STOP, "there is no node"},
      {"zone/north", v1::Fault::STOP, "the zones are east, west"},
      {"scheduler", v1::Fault::TYPE_UNSPECIFIED, "type: must be"},
      {"scheduler", v1::Fault::DELAY, "delay: must be"},
      {"client", v1::Fault::PAUSE, "partition it instead"},
  };
  for (const auto& c : cases) {
    EXPECT_THAT(std::string(Inject(c.target, c.type).message()), HasSubstr(c.want));
  }
  EXPECT_THAT(InForce(), ElementsAre());
}

}  // namespace
}  // namespace pinnace::api_server
