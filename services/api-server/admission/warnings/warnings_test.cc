#include <string>

#include <absl/strings/str_join.h>

#include "services/api-server/registry/registry_fixture.h"

namespace pinnace::api_server {
namespace {

using test::IsOk;
using test::MakeNode;
using test::MakePod;
using test::MakeReplicaSet;
using test::MakeReplicationController;

class WarningsTest : public RegistryFixture {
 protected:
  // Returns the warnings for a dry run of the object's creation, one to a line.
  std::string WarningsFor(const Message& object) {
    Write write = Write::ToCreate(object);
    write.dry_run = true;
    const WriteResult result = Commit(std::move(write));
    EXPECT_THAT(result.status, IsOk());
    return absl::StrJoin(result.warnings, "\n");
  }

  static v1::Pod SpreadOver(absl::string_view key) {
    return MakePod(
        "p", {},
        absl::StrCat("spec { topology_spread_constraints { max_skew: 1 topology_key: '", key,
                     "' when_unsatisfiable: 'DoNotSchedule' label_selector {} } }"));
  }
};

TEST_F(WarningsTest, NamesTheControllerWhoseSelectorOverlaps) {
  const ObjectPtr set = Create(MakeReplicaSet("web", 1));
  EXPECT_THAT(WarningsFor(MakeReplicationController("web", 1)),
              testing::StartsWith("spec.selector: overlaps that of ReplicaSet \"web\","));
  EXPECT_EQ(WarningsFor(MakeReplicationController("db", 1)), "");
  EXPECT_THAT(Commit(ToPatch(set, R"({"spec": {"replicas": 2}})")).warnings, testing::IsEmpty());
  Must(Write::ToDelete(*set));
  EXPECT_EQ(WarningsFor(MakeReplicationController("web", 1)), "");
}

TEST_F(WarningsTest, WarnsOfAdoptionFromBothSides) {
  for (const char* name : {"a", "b", "c", "d", "e"}) Create(MakePod(name, {{"app", "web"}}));
  const ObjectPtr other = Create(MakePod("other", {{"app", "db"}}));
  const WriteResult set = Commit(Write::ToCreate(MakeReplicaSet("web", 1)));
  EXPECT_THAT(set.warnings, testing::ElementsAre(testing::HasSubstr("(a, b, c and 2 more)")));

  const auto adopted = testing::HasSubstr("ReplicaSet \"web\", which will adopt this pod");
  EXPECT_THAT(WarningsFor(MakePod("f", {{"app", "web"}})), adopted);
  EXPECT_THAT(Commit(ToPatch(other, R"({"metadata": {"labels": {"app": "web"}}})")).warnings,
              testing::ElementsAre(adopted));
  EXPECT_EQ(WarningsFor(MakePod("owned", {{"app", "web"}}, R"(metadata { owner_references {
                api_version: 'v1' kind: 'Other' name: 'x' uid: '1' controller: true } })")),
            "");
}

TEST_F(WarningsTest, SuggestsATopologyKeyThatNodesHave) {
  EXPECT_EQ(WarningsFor(SpreadOver("rack")), "") << "there are no nodes yet";
  const ObjectPtr node = Create(MakeNode("a", {{"topology.kubernetes.io/zone", "1"}}));
  const struct {
    std::string key;
    std::string want;
  } cases[] = {
      {"kubernetes.io/hostnme", "did you mean \"kubernetes.io/hostname\"?"},
      {"zone", "did you mean \"topology.kubernetes.io/zone\"?"},
      {"rack", "[0].topologyKey: no node has the label \"rack\", so pods will stay Pending; label"},
  };
  for (const auto& c : cases) {
    EXPECT_THAT(WarningsFor(SpreadOver(c.key)), testing::HasSubstr(c.want));
  }
  Must(ToPatch(node, R"({"metadata": {"labels": {"rack": "1"}}})"));
  Restart();
  EXPECT_EQ(WarningsFor(SpreadOver("rack")), "");
}

TEST_F(WarningsTest, WarnsOnceOfEachFieldThatWillNotWork) {
  const struct {
    std::string spec;
    std::string want;
  } cases[] = {
      {"scheduler_name: 'mine'", "spec.schedulerName: no profile is named \"mine\""},
      {"runtime_class_name: 'gvisor'", "spec.runtimeClassName: "},
      {"automount_service_account_token: true", "spec.automountServiceAccountToken: "},
      {"host_users: false", "spec.hostUsers: \"false\" is not supported; use true, or a real node"},
      {"volumes { name: 'a' volume_source { nfs { server: 's' path: '/' } } }",
       "spec.volumes[0].nfs: not supported"},
      {"hostname_override: 'a'", "spec.hostnameOverride: dropped"},
  };
  for (const auto& c : cases) {
    const std::string warnings = WarningsFor(MakePod("p", {}, "spec {" + c.spec + "}"));
    EXPECT_THAT(warnings, testing::StartsWith(c.want));
    EXPECT_THAT(warnings, testing::Not(testing::HasSubstr("\n")));
  }
  EXPECT_THAT(WarningsFor(MakeReplicaSet("web", 1,
                                         "spec { template { spec { scheduler_name: 'mine' } } }")),
              testing::StartsWith("spec.template.spec.schedulerName: "));
}

TEST_F(WarningsTest, SparesPinnacesOwnComponents) {
  const WriteResult result =
      Commit(Write::ToCreate(MakePod("p", {}, "spec { scheduler_name: 'mine' }")),
             {.role = Identity::Role::kControllerManager});
  EXPECT_THAT(result.status, IsOk());
  EXPECT_THAT(result.warnings, testing::IsEmpty());
}

}  // namespace
}  // namespace pinnace::api_server
