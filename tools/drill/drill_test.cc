#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>

#include "libs/base/files.h"
#include "pinnace/config/drill.pb.h"
#include "tools/drill/clusters/virtual_target_cluster.h"
#include "tools/drill/drill_file.h"
#include "tools/drill/runner.h"

namespace pinnace::drill {
namespace {

using testing::HasSubstr;

// Reads a drill whose `body` begins on line 3. The drill has a Deployment, web, with three replicas
// that must be on different nodes.
absl::StatusOr<Drill> ReadBody(const std::string& body) {
  const std::string text = "apiVersion: pinnace.dev/v1\nkind: Drill\n" + body + R"(
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 3
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: app, image: app, ports: [{containerPort: 80, hostPort: 80}]}]}
)";
  return ReadDrill(text, "d.yaml", [](const std::string& path) {
    return absl::NotFoundError("cannot read " + path);
  });
}

Outcome ReadAndRun(const std::string& body, uint64_t seed = 1) {
  const absl::StatusOr<Drill> drill = ReadBody(body);
  EXPECT_EQ(drill.status(), absl::OkStatus());
  return RunDrill(drill.value(), std::make_unique<VirtualTargetCluster>(drill->cluster_spec, seed))
      .value();
}

TEST(DrillFileTest, ReportsEachMistakeWithItsLine) {
  const struct {
    std::string body;
    std::string want;
  } cases[] = {
      {"steps:\n- wiat: 1s", R"(d.yaml:4: steps[0].wiat: unknown field; did you mean "wait"?)"},
      {"steps:\n- wait: 5", "d.yaml:4: steps[0].wait: expected a string"},
      {"steps:\n- wait: soon", "d.yaml:4: steps[0].wait: \"soon\" is not a length of time"},
      {"steps:\n- wait: 1s\n  stop: scheduler", "d.yaml:4: steps[0]: has wait and stop"},
      {"steps:\n- at: 1s", "d.yaml:4: steps[0]: does nothing"},
      {"steps:\n- wait: 1s\n  replicas: 2", "d.yaml:5: steps[0].replicas: does not go with wait"},
      {"steps:\n- scale: deploy/web", "d.yaml:4: steps[0].scale: needs \"replicas\""},
      {"steps:\n- restart: deploy/wep", "did you mean \"web\"?"},
      {"steps:\n- restart: sts/web", "there is deployment/web"},
      {"steps:\n- stop: node-1", "write node/node-1"},
      {"steps:\n- stop: zone/z", "the zones are zone-a, zone-b, zone-c"},
      {"steps:\n- heal: node/node-1", "nothing is wrong with node/node-1 by then"},
      {"steps:\n- pause: node/node-1\n- stop: zone/zone-a",
       "d.yaml:5: steps[1].stop: node/node-1 is paused by then"},
      {"steps:\n- kill: api-server\n- drain: node/node-1",
       "d.yaml:5: steps[1].drain: the api-server is stopped by then"},
      {"steps:\n- {at: 5s, wait: 1s}\n- {at: 2s, wait: 1s}",
       "d.yaml:5: steps[1].at: steps are taken in order"},
      {"steps:\n- {delay: scheduler, by: 2h}", "steps[0].by: must be more than 0s, and at most 1h"},
      {"steps:\n- apply: gone.yaml", "d.yaml:4: steps[0].apply: cannot read gone.yaml"},
      {"steps: [{wait: 1s}]\nalways:\n- of: deploy/web", "d.yaml:5: always[0]: expects nothing"},
      {"steps: [{wait: 1s}]\nalways:\n- {of: deploy/web, ready: true}",
       "always[0].ready: is for a node"},
      {"steps: [{wait: 1s}]\nalways:\n- {selector: 'a in', minReady: 1}",
       "d.yaml:5: always[0].selector: "},
      {"steps: [{wait: 1s}]\nalways:\n- {of: deploy/web, maxPods: 9, minReady: }",
       "d.yaml:5: always[0].minReady: has no value"},
      {"steps: [{wait: 1s}]\nsteps: [{wait: 2s}]", "d.yaml:4: steps: duplicate key; give it once"},
      {"steps:\n- {delete: pods, selector: ''}", "d.yaml:4: steps[0].selector: is empty"},
      {"steps:\n- {delete: pods, selector: app=wbe}", "steps[0].selector: matches no pod"},
      {"steps:\n- {crash: pods, selector: app=web, namespace: a}", "in the namespace a"},
      {"steps:\n- wait: 30s\n- {at: 5s, wait: 1s}", "last until at least 30s"},
      {"steps: [{heal: all}]", "d.yaml:3: steps[0].heal: nothing is wrong with the cluster"},
      {"steps:\n- stop: node/node-1\n- stop: zone/zone-a", "node/node-1 is stopped by then"},
      {"steps: [{wait: 1s}]\nmayStayPending: [{of: node/node-1}]",
       "d.yaml:4: mayStayPending[0].of: must be a workload or a pod"},
      {"steps: [{wait: 1s}]\nsetUpWithin: soon", "d.yaml:4: setUpWithin: \"soon\" is not a length"},
      {"steps: [{wait: 1s}]\n...\nalways: [{of: deploy/web, minReady: 9}]",
       "the rest of it is ignored"},
      {"steps: []", "d.yaml:3: steps: a drill needs at least one"},
      {"nodes: 1000000\nsteps: [{wait: 1s}]", "d.yaml:3: nodes: must be from 0 to 5000"},
      {"steps: [{wait: 1s}]\n---\napiVersion: v1\nkind: Pod\nmetadata: {name: p}\nspec: "
       "{containers: []}",
       "d.yaml:8: spec.containers: Required"},
      {"steps: [{wait: 1s}]\n---\napiVersion: v1\nkind: Node\nmetadata: {name: scheduler}",
       "d.yaml:7: metadata.name: another node or a process"},
  };
  for (const auto& row : cases) {
    EXPECT_THAT(std::string(ReadBody(row.body).status().message()), HasSubstr(row.want))
        << row.body;
  }
}

TEST(DrillFileTest, RefusesANewerVersion) {
  const auto drill = ReadDrill("apiVersion: pinnace.dev/v2\nkind: Drill\n", "d.yaml", nullptr);
  EXPECT_THAT(std::string(drill.status().message()), HasSubstr("use a newer Pinnace"));
}

TEST(DrillFileTest, TheSchemaHasExactlyTheFieldsThatAreRead) {
  const Json schema = ParseJson(ReadFile("docs/drill.schema.json").value()).value();
  const std::pair<const char*, const google::protobuf::Descriptor*> parts[] = {
      {"/properties", config::Drill::descriptor()},
      {"/$defs/pods/properties", config::DrillPods::descriptor()},
      {"/$defs/step/properties", config::DrillStep::descriptor()},
      {"/$defs/expectation/properties", config::DrillExpectation::descriptor()}};
  for (const auto& [pointer, message] : parts) {
    std::set<std::string> described;
    std::set<std::string> read;
    for (const auto& property : schema.at_pointer(pointer).as_object()) {
      described.insert(property.key_c_str());
    }
    for (int i = 0; i < message->field_count(); ++i) read.insert(message->field(i)->json_name());
    EXPECT_EQ(described, read);
  }
}

TEST(DrillRunTest, EachFalseExpectationFails) {
  const struct {
    std::string expectation;
    std::string want;
  } cases[] = {
      {"of: deploy/web, minReady: 4", "it has 3 ready"},
      {"of: deploy/web, maxPods: 2", "it has 3"},
      {"of: deploy/web, maxRunning: 2", "it has 3 running"},
      {"of: deploy/web, maxPerNode: 0", "node-1 has 1"},
      {"selector: app=web, maxPerZone: 0", "zone-a has 1"},
      {"of: deploy/web, minRestarts: 1", "the restarts come to 0"},
      {"of: deploy/web, phase: Pending", " is Running"},
      {"selector: 'app=web,pod-template-hash=none', phase: Running", "there is no such pod"},
      {"of: deploy/web, settled: false", "it is settled"},
      {"of: node/node-2, ready: false", "it is"},
  };
  for (const auto& row : cases) {
    for (const char* step : {"{eventually: [{$}], within: 2s}", "{always: [{$}], for: 2s}"}) {
      const Outcome outcome =
          ReadAndRun("steps:\n- " + absl::StrReplaceAll(step, {{"$", row.expectation}}));
      EXPECT_THAT(outcome.failure.value_or(Outcome::Failure()).headline,
                  testing::AllOf(testing::StartsWith("d.yaml:4: "), testing::EndsWith(row.want)));
    }
  }
}

TEST(DrillRunTest, AlwaysSeesADipThatLastsMilliseconds) {
  const Outcome outcome = ReadAndRun(
      "always: [{of: deploy/web, minReady: 3}]\nsteps: [{delete: pods, selector: app=web, count: "
      "1}, {wait: 1m}]");
  ASSERT_TRUE(outcome.failure.has_value());
  EXPECT_LT(outcome.length, absl::Milliseconds(50));
}

TEST(DrillRunTest, AFailureComesWithTheSchedulersReasons) {
  const Outcome outcome = ReadAndRun(
      "steps: [{stop: node/node-1}, {eventually: [{of: deploy/web, minReady: 3}], within: 20s}]");
  EXPECT_THAT(outcome.failure.value_or(Outcome::Failure()).details, HasSubstr("free ports"));
  EXPECT_EQ(outcome.workloads.begin()->second.time_to_recover(), std::nullopt);
}

TEST(DrillRunTest, RecoveryIsTimedFromTheCrashNotFromWhenItIsNoticed) {
  const Outcome outcome = ReadAndRun(
      "steps: [{at: 3s, stop: node/node-1}, {wait: 2s}, {start: node/node-1}, {wait: 5s}]");
  const Availability& web = outcome.workloads.begin()->second;
  EXPECT_EQ(web.lowest().ready, 2);
  // The node is away for two seconds, and the container takes one more to restart.
  const absl::Duration time = web.time_to_recover().value_or(absl::ZeroDuration());
  EXPECT_NEAR(absl::ToDoubleSeconds(time), 3, 0.1);
}

TEST(DrillRunTest, ScalingIsNoLossOfAvailability) {
  const Outcome outcome = ReadAndRun(
      "steps: [{scale: deploy/web, replicas: 1}, {wait: 1s}, {scale: deploy/web, replicas: 3}, "
      "{wait: 1s}]");
  EXPECT_FALSE(outcome.workloads.begin()->second.fell_short());
}

TEST(DrillRunTest, ADrainThatABudgetHoldsUpFails) {
  const Outcome outcome = ReadAndRun(R"(steps: [{drain: zone/zone-a, within: 5s}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: all}
spec: {minAvailable: 3, selector: {}})");
  EXPECT_THAT(outcome.failure.value_or(Outcome::Failure()).details,
              HasSubstr("The disruption budget all needs 3"));
}

TEST(DrillRunTest, TheSeedDecidesTheTimeline) {
  const std::string body = "nodes: 5\nsteps: [{stop: zone/zone-a}, {wait: 10s}]";
  EXPECT_EQ(ReadAndRun(body, 7).timeline, ReadAndRun(body, 7).timeline);
  EXPECT_NE(ReadAndRun(body, 7).timeline, ReadAndRun(body, 8).timeline);
}

}  // namespace
}  // namespace pinnace::drill
