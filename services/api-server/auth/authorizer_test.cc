#include "pinnace/v1/event.pb.h"
#include "pinnace/v1/lease.pb.h"
#include "services/api-server/registry/registry_fixture.h"

namespace pinnace::api_server {
namespace {

using test::FromText;
using test::IsOk;
using test::MakeNode;
using test::MakePod;
using test::MakeReplicaSet;
using Role = Identity::Role;

const Identity kAgent{Role::kAgent, "agent", {"mine", "new"}};

class RolesTest : public RegistryFixture {
 protected:
  const ObjectPtr mine_ = Create(MakePod("a", {}, R"(spec { node_name: "mine" })"));
  const ObjectPtr theirs_ = Create(MakePod("b", {}, R"(spec { node_name: "theirs" })"));
  const ObjectPtr pending_ = Create(MakePod("c"));
};

Write PutLease(const std::string& ns, const std::string& name) {
  return {&kinds::kLease, {ns, name}, Write::Update{}};
}

TEST_F(RolesTest, EachComponentWritesOnlyWhatItNeeds) {
  const auto running = FromText<v1::PodStatus>(R"(phase: "Running")");
  const std::string relabel = R"({"metadata": {"labels": {"a": "b"}}})";
  const auto event =
      FromText<v1::Event>(R"(metadata { name: "e" } involved_object { namespace: "default" })");
  const struct {
    std::string name;
    Write write;
    // The initials of the roles that are allowed: a(gent), c(ontroller-manager) and s(cheduler).
    std::string allowed;
  } cases[] = {
      {"create a pod", Write::ToCreate(MakePod("d")), "c"},
      {"create a set", Write::ToCreate(MakeReplicaSet("d", 1)), "c"},
      {"bind", Write::ToBind(*pending_, "mine"), "s"},
      {"relabel", ToPatch(mine_, relabel), "c"},
      {"relabel through the status", ToPatch(mine_, relabel, Subresource::kStatus), "cs"},
      {"own pod's status", Write::ToSetStatus(*mine_, running), "acs"},
      {"other pod's status", Write::ToSetStatus(*theirs_, running), "cs"},
      {"delete own pod", Write::ToDelete(*mine_), "acs"},
      {"delete other pod", Write::ToDelete(*theirs_), "cs"},
      {"own node", Write::ToCreate(MakeNode("new")), "a"},
      {"other node", Write::ToCreate(MakeNode("theirs")), ""},
      {"own node's lease", PutLease("kube-node-lease", "mine"), "a"},
      {"other node's lease", PutLease("kube-node-lease", "theirs"), ""},
      {"namesake lease", PutLease("kube-system", "mine"), ""},
      {"scheduler's lease", PutLease("kube-system", "scheduler"), "s"},
      {"controller-manager's lease", PutLease("kube-system", "controller-manager"), "c"},
      {"event", Write::ToCreate(event), "acs"},
  };
  for (auto [name, write, want] : cases) {
    SCOPED_TRACE(name);
    write.dry_run = true;
    std::string allowed;
    for (const Identity& caller : {kAgent, Identity{Role::kControllerManager, "controller-manager"},
                                   Identity{Role::kScheduler, "scheduler"}}) {
      const std::string reason = ReasonOf(Commit(write, caller));
      EXPECT_THAT(reason, testing::AnyOf("ok", "Forbidden"));
      if (reason == "ok") allowed += caller.name[0];
    }
    EXPECT_EQ(allowed, want);
  }
}

TEST_F(RolesTest, AnAgentReadsOnlyItsOwnNodes) {
  EXPECT_THAT(registry_->Get(kAgent, kinds::kPod, mine_->key()).status(), IsOk());
  EXPECT_EQ(ReasonOf(registry_->Get(kAgent, kinds::kPod, theirs_->key()).status()), "Forbidden");
  EXPECT_THAT(registry_->List(kAgent, {{&kinds::kPod}})->objects, testing::ElementsAre(mine_));
  EXPECT_EQ(ReasonOf(registry_->List(kAgent, {{&kinds::kReplicaSet}}).status()), "Forbidden");
  EXPECT_EQ(ReasonOf(Watch({{{.kind = &kinds::kPod, .nodes = {"theirs"}}}}, kAgent)->end),
            "Forbidden");
  EXPECT_EQ(ReasonOf(Watch({{{&kinds::kPod}}}, {Role::kAgent, "homeless"})->end), "Forbidden");

  const auto watch = Watch({{{&kinds::kPod}}}, kAgent);
  Must(Write::ToDelete(*theirs_));
  Must(Write::ToBind(*pending_, "new"));
  EXPECT_THAT(watch->Events(), testing::ElementsAre("+a", "+c"));
}

TEST_F(RolesTest, AnAnonymousCallerGetsNothing) {
  const Identity nobody;
  EXPECT_EQ(ReasonOf(registry_->Get(nobody, kinds::kPod, mine_->key()).status()), "Unauthorized");
  EXPECT_EQ(ReasonOf(registry_->List(nobody, {{&kinds::kPod}}).status()), "Unauthorized");
  EXPECT_EQ(ReasonOf(Watch({{{&kinds::kPod}}}, nobody)->end), "Unauthorized");
  EXPECT_EQ(ReasonOf(Commit(Write::ToDelete(*mine_), nobody)), "Unauthorized");
}

}  // namespace
}  // namespace pinnace::api_server
