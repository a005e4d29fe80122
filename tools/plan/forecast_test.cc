#include "tools/plan/forecast.h"

#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/substitute.h>
#include <gtest/gtest.h>

#include "libs/catalog/kind_rules.h"
#include "libs/kinds/built_in.h"
#include "tests/support/builders.h"

namespace pinnace::plan {
namespace {

// `spec` and `pod_spec` are more fields of the workload's spec and of its pods' spec, in YAML.
std::string Workload(const char* kind, int replicas, const char* spec = "",
                     const char* pod_spec = "") {
  return absl::Substitute(
      "---\n{apiVersion: apps/v1, kind: $0, metadata: {namespace: default, name: web, uid: u}, "
      "spec: {$2 replicas: $1, selector: {matchLabels: {app: web}}, template: {"
      "metadata: {labels: {app: web}}, spec: {$3 containers: [{name: app, image: app, "
      "ports: [{containerPort: 80, hostPort: 80}]}]}}}}\n",
      kind, replicas, spec, pod_spec);
}

// Returns a dump of the objects, with the nodes a and b. The workloads have no pods yet.
inspect::Dump DumpOfTwoNodes(const std::string& objects) {
  inspect::Dump dump{.is_pinnace = true};
  for (const char* name : {"a", "b"}) {
    dump.tables[&kinds::kNode].Put(Object::From(test::MakeNode(name)));
  }
  const std::vector<Manifest> manifests = ReadManifests(objects, "dump").value();
  for (const Manifest& manifest : manifests) {
    BuiltInRulesOf(*manifest.kind).SetDefaults(*manifest.message);
    dump.tables[manifest.kind].Put(Object::From(*manifest.message));
  }
  return dump;
}

// Returns the forecast without the names of pods, as in "moved a>b; 1 0 1 of 1: REASON".
std::string Summarize(const Forecast& forecast) {
  constexpr const char* kTypeNames[] = {"created", "moved",   "preempted",
                                        "deleted", "pending", "stuck"};
  std::vector<std::string> parts;
  for (const PodFate& fate : forecast.pods) {
    parts.push_back(
        absl::StrCat(kTypeNames[static_cast<int>(fate.type)], " ", fate.from, ">", fate.to));
  }
  for (const Harm& harm : forecast.harmed) {
    parts.push_back(absl::Substitute("$0 $1 $2 of $3: $4", harm.ready_before, harm.ready_at_loss,
                                     harm.ready_after, harm.wanted,
                                     harm.reason.substr(0, harm.reason.find(':'))));
  }
  return absl::StrJoin(parts, "; ");
}

TEST(ForecastChangeTest, SaysWhatBecomesOfPodsAndWorkloads) {
  constexpr char kPrefersA[] =
      "affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100, "
      "preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: "
      "[a]}]}}]}},";
  const std::string one_on_a = Workload("Deployment", 1, "", kPrefersA);
  const std::string strict_budget =
      "---\n{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {namespace: default, "
      "name: all}, spec: {minAvailable: 1, selector: {}}}\n";
  const struct {
    std::string name;
    std::string dump;
    std::string apply;
    std::vector<std::string> drain;
    std::vector<std::string> lose;
    std::string want;
    bool want_clean = false;
  } cases[] = {
      {.name = "a node with no pod is lost", .dump = one_on_a, .lose = {"b"}, .want_clean = true},
      {.name = "a drain",
       .dump = one_on_a,
       .drain = {"a"},
       .want = "moved a>b",
       .want_clean = true},
      {.name = "a budget holds up a drain",
       .dump = one_on_a + strict_budget,
       .drain = {"a"},
       .want = "stuck a>"},
      {.name = "the only replica is lost",
       .dump = one_on_a,
       .lose = {"a"},
       .want = "moved a>b; 1 0 1 of 1: has no pod ready until they are replaced"},
      {.name = "a replacement has no room",
       .dump = Workload("Deployment", 2),
       .lose = {"a"},
       .want = "deleted a>; pending >; 2 1 1 of 2: is left with 1 of 2 ready"},
      {.name = "a StatefulSet waits for a lost node",
       .dump = Workload("StatefulSet", 1, "", kPrefersA),
       .lose = {"a"},
       .want = "stuck a>; 1 0 0 of 1: is left with 0 of 1 ready"},
      {.name = "a scaling up",
       .dump = one_on_a,
       .apply = Workload("Deployment", 2, "", kPrefersA),
       .want = "created >b",
       .want_clean = true},
      {.name = "a new workload's pods are refused",
       .apply = Workload("Deployment", 1, "", "priorityClassName: missing,"),
       .want = "0 0 0 of 1: does not roll out"},
      {.name = "a new workload is paused",
       .apply = Workload("Deployment", 1, "paused: true,"),
       .want_clean = true},
  };
  for (const auto& row : cases) {
    SCOPED_TRACE(row.name);
    const inspect::Dump dump = DumpOfTwoNodes(row.dump);
    ClusterCopy copy(dump, {scheduler::ProfileConfig::Default()});
    Change change{.drain = row.drain, .lose = row.lose};
    std::vector<std::string> errors;
    inspect::NameManifests(ReadManifests(row.apply, "change").value(), "", change.apply, errors);

    const absl::StatusOr<Forecast> forecast = ForecastChange(copy, change);
    ASSERT_EQ(forecast.status(), absl::OkStatus());
    EXPECT_EQ(Summarize(*forecast), row.want);
    EXPECT_EQ(forecast->is_clean(), row.want_clean);
  }
}

}  // namespace
}  // namespace pinnace::plan
