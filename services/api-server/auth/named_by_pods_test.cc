#include "pinnace/v1/config.pb.h"
#include "services/api-server/registry/registry_fixture.h"

namespace pinnace::api_server {
namespace {

using test::FromText;
using test::MakePod;

class NamedByPodsTest : public RegistryFixture {
 protected:
  // Returns the reason that the agent is given when it gets the object, or "ok".
  std::string Read(const Kind& kind, const std::string& name, const std::string& ns = "default") {
    return ReasonOf(registry_->Get(agent_, kind, {ns, name}).status());
  }

  ObjectPtr PodWithPullSecret(const std::string& node) {
    return Create(MakePod("on-" + node, {},
                          "spec { node_name: '" + node + "' image_pull_secrets { name: 'x' } }"));
  }

  const Identity agent_{Identity::Role::kAgent, "agent", {"mine"}};
  const ObjectPtr secret_ = Create(FromText<v1::Secret>("metadata { name: 'x' }"));
  const ObjectPtr config_map_ = Create(FromText<v1::ConfigMap>("metadata { name: 'x' }"));
};

TEST_F(NamedByPodsTest, EachWayOfNamingAnObjectOpensThatObjectAlone) {
  const std::string names_x = "local_object_reference { name: 'x' }";
  const auto volume = [](const std::string& source) {
    return "volumes { name: 'v' volume_source {" + source + "} }";
  };
  const auto init = [](const std::string& more) {
    return "init_containers { name: 'i' image: 'i' " + more + "}";
  };
  const struct {
    std::string spec;
    const Kind* opened;
  } cases[] = {
      {"hostname: 'x'", nullptr},
      {"image_pull_secrets { name: 'x' }", &kinds::kSecret},
      {volume("secret { secret_name: 'x' }"), &kinds::kSecret},
      {volume("config_map {" + names_x + "}"), &kinds::kConfigMap},
      {volume("projected { sources { secret {" + names_x + "} } }"), &kinds::kSecret},
      {volume("projected { sources { config_map {" + names_x + "} } }"), &kinds::kConfigMap},
      {init("env_from { secret_ref {" + names_x + "} }"), &kinds::kSecret},
      {init("env_from { config_map_ref {" + names_x + "} }"), &kinds::kConfigMap},
      {init("env { name: 'A' value_from { secret_key_ref { key: 'k' " + names_x + "} } }"),
       &kinds::kSecret},
      {init("env { name: 'A' value_from { config_map_key_ref { key: 'k' " + names_x + "} } }"),
       &kinds::kConfigMap},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.spec);
    const ObjectPtr pod = Create(MakePod(
        "p", {}, "spec { node_name: 'mine' termination_grace_period_seconds: 0 " + c.spec + "}"));
    for (const Kind* kind : {&kinds::kSecret, &kinds::kConfigMap}) {
      EXPECT_EQ(Read(*kind, "x"), kind == c.opened ? "ok" : "Forbidden");
      EXPECT_EQ(Read(*kind, "y"), "Forbidden");
      EXPECT_EQ(Read(*kind, "x", "kube-system"), "Forbidden");
    }
    Must(Write::ToDelete(*pod));
  }
}

TEST_F(NamedByPodsTest, APodOfAnotherNodeOpensNothing) {
  PodWithPullSecret("theirs");
  EXPECT_EQ(Read(kinds::kSecret, "x"), "Forbidden");
}

TEST_F(NamedByPodsTest, AnAgentLearnsOfAMissingObjectButWritesNone) {
  PodWithPullSecret("mine");
  EXPECT_EQ(ReasonOf(Commit(Write::ToDelete(*secret_), agent_)), "Forbidden");
  Must(Write::ToDelete(*secret_));
  EXPECT_EQ(Read(kinds::kSecret, "x"), "NotFound");
}

TEST_F(NamedByPodsTest, ASelectionMustBeOfOneObject) {
  PodWithPullSecret("mine");
  const struct {
    std::string ns;
    std::string fields;
    std::string want;
  } cases[] = {
      {"default", "metadata.name=x", "ok"},         {"default", "", "Forbidden"},
      {"default", "metadata.name!=x", "Forbidden"}, {"default", "metadata.name=y", "Forbidden"},
      {"", "metadata.name=x", "Forbidden"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.ns + " " + c.fields);
    const Selection selection{.kind = &kinds::kSecret, .ns = c.ns, .field_selector = c.fields};
    EXPECT_EQ(ReasonOf(registry_->List(agent_, {selection}).status()), c.want);
    EXPECT_EQ(ReasonOf(Watch({{selection}}, agent_)->end), c.want);
  }
}

TEST_F(NamedByPodsTest, AWatchShowsNothingOnceThePodHasGone) {
  const ObjectPtr pod = Create(MakePod("p", {}, R"(spec {
      node_name: "mine" termination_grace_period_seconds: 0 image_pull_secrets { name: "x" } })"));
  const auto watch = Watch(
      {{{.kind = &kinds::kSecret, .ns = "default", .field_selector = "metadata.name=x"}}}, agent_);
  Must(ToPatch(secret_, R"({"stringData": {"k": "seen"}})"));
  time_.RunUntilIdle();
  Must(Write::ToDelete(*pod));
  Must(ToPatch(secret_, R"({"stringData": {"k": "hidden"}})"));
  time_.RunUntilIdle();
  EXPECT_THAT(watch->Events(), testing::ElementsAre("+x", "~x"));
  EXPECT_EQ(ReasonOf(watch->end), "Forbidden");
}

}  // namespace
}  // namespace pinnace::api_server
