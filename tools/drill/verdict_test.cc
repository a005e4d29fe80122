// Drills whose objects seem to meet their expectations, and the verdict that each must get.

#include <absl/strings/str_replace.h>
#include <absl/strings/substitute.h>
#include <gmock/gmock.h>

#include "tests/support/widget_manifests.h"
#include "tools/drill/clusters/virtual_target_cluster.h"
#include "tools/drill/drill_file.h"
#include "tools/drill/runner.h"
#include "tools/inspect/apply/manifest_files.h"

namespace pinnace::drill {
namespace {

struct ExtraFields {
  std::string spec;         // More fields of the workload's spec.
  std::string pod;          // More fields of the pod's spec.
  std::string container;    // More fields of its container.
  std::string annotations;  // The annotations of the pod, with "@" for "pinnace.dev/".
};

std::string TemplateWith(const std::string& name, const ExtraFields& extra) {
  return absl::Substitute(
      "metadata: {name: $0, labels: {app: $0}, annotations: {$1}}, "
      "spec: {$2 containers: [{$3 name: app, image: app}]}",
      name, absl::StrReplaceAll(extra.annotations, {{"@", "pinnace.dev/"}}), extra.pod,
      extra.container);
}

std::string Web(int replicas, const ExtraFields& extra = {}, const char* kind = "Deployment") {
  return absl::Substitute(
      "\n---\n{apiVersion: apps/v1, kind: $0, metadata: {name: web}, spec: {$1 replicas: $2, "
      "selector: {matchLabels: {app: web}}, template: {$3}}}",
      kind, extra.spec, replicas, TemplateWith("web", extra));
}

std::string Smoke(ExtraFields extra = {}) {
  extra.pod += "restartPolicy: Never,";
  return absl::Substitute(
      "\n---\n{apiVersion: batch/v1, kind: Job, metadata: {name: smoke}, "
      "spec: {$0 backoffLimit: 0, template: {$1}}}",
      extra.spec, TemplateWith("smoke", extra));
}

std::string Worker(const ExtraFields& extra = {}) {
  return absl::Substitute("\n---\n{apiVersion: v1, kind: Pod, $0}", TemplateWith("worker", extra));
}

constexpr char kHostPort[] = "ports: [{containerPort: 80, hostPort: 80}],";
constexpr char kOnFirstNode[] = "nodeSelector: {kubernetes.io/hostname: node-1},";
constexpr char kPrefersFirstNode[] =
    "affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100, "
    "preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: "
    "[node-1]}]}}]}},";
constexpr char kUnschedulable[] = "nodeSelector: {disk: none},";

std::string ShortLivedWorker() {
  return Worker(
      {.pod = absl::StrCat(kOnFirstNode, "restartPolicy: Never,"), .annotations = "@run-for: 8s"});
}

struct Case {
  std::string name;
  std::string drill;
  std::string verdict;  // "passed", "failed" or "no verdict".
  std::string words;    // Words that the caveats, the failure or the error must contain.
  std::string later;    // The file that a step may apply.
};

std::string VerdictOn(const Case& row, uint64_t seed) {
  const auto read_later = [&](const std::string& path) {
    return ReadBuiltInManifests(row.later, path);
  };
  const absl::StatusOr<Drill> drill =
      ReadDrill("apiVersion: pinnace.dev/v1\nkind: Drill\n" + row.drill, "d.yaml", read_later);
  if (!drill.ok()) return absl::StrCat("unreadable: ", drill.status().message());
  const absl::StatusOr<Outcome> outcome =
      RunDrill(*drill, std::make_unique<VirtualTargetCluster>(drill->cluster_spec, seed));
  if (!outcome.ok()) return absl::StrCat("no verdict: ", outcome.status().message());
  if (const std::optional<Outcome::Failure>& failure = outcome->failure) {
    return "failed: " + failure->headline + "\n" + failure->details;
  }
  std::string text = "passed: ";
  for (const auto& [about, caveat] : outcome->caveats) text += caveat;
  return text + outcome->timeline;
}

void ExpectVerdicts(const std::vector<Case>& cases) {
  for (const Case& row : cases) {
    for (uint64_t seed = 1; seed <= 3; ++seed) {
      EXPECT_THAT(VerdictOn(row, seed),
                  testing::AllOf(testing::StartsWith(row.verdict), testing::HasSubstr(row.words)))
          << row.name << ", seed " << seed;
    }
  }
}

TEST(VerdictTest, JudgesCustomObjectsAndDefinitions) {
  const std::string definition = "\n---\n" + test::WidgetDefinitionYaml();
  const std::string widget =
      test::WidgetYaml("spec: {}\nstatus: {conditions: [{type: Ready, status: 'False'}]}");
  const auto after = [](const char* step, const char* expectation) {
    return absl::Substitute("steps: [{$0}, {eventually: [{$1}], within: 5s}]", step, expectation);
  };
  constexpr char kDefinition[] = "delete: crd/widgets.example.com";
  ExpectVerdicts({
      {"a condition",
       after("scale: wg/a, replicas: 2", "of: widget/a, condition: Ready=False") + definition +
           widget,
       "passed", "ok: widget/a has the condition Ready=False"},
      {"a false condition",
       after("wait: 1s", "of: widget/a, condition: Ready") + definition + widget, "failed",
       "has Ready=False"},
      {"a rule refuses a scaling",
       after("scale: widget/a, replicas: 11", "of: widget/a, exists: true") + definition + widget,
       "failed", "too many replicas"},
      {"objects go with their definition",
       after(kDefinition, "of: widget/a, exists: false") + definition + widget, "passed",
       "widget/a is gone"},
      {"an invariant",
       "always: [{of: widget/a, exists: true}]\nsteps: [{delete: widget/a}]" + definition + widget,
       "failed", "it does not exist"},
      {"a step uses the set-up's kind",
       after("apply: x", "of: widget/a, exists: true") + definition, "passed", "", widget},
      {"a step defines a kind and uses it",
       after("apply: x", "of: crd/widgets.example.com, condition: Established"), "passed", "",
       widget + definition},
      {"an invalid object", after("apply: x", "of: widget/a, exists: true") + definition,
       "unreadable", "x:4: spec: Invalid value", test::WidgetYaml("spec: {replicas: 11}")},
      {"no pods are counted", after("wait: 1s", "of: widget/a, maxPods: 1") + definition + widget,
       "unreadable", "expect only exists or condition"},
      {"a version with no scale",
       after("scale: widgets.v1beta1.example.com/a, replicas: 2", "of: widget/a, exists: true") +
           definition + widget,
       "unreadable", "cannot be scaled"},
  });
}

TEST(VerdictTest, EventuallyWaitsUntilTheClusterHasNoticed) {
  const auto after = [](const char* fault, const char* expectation, const char* within = "30s") {
    return absl::Substitute("steps: [{$0: node/node-1}, {eventually: [{$1}], within: $2}]", fault,
                            expectation, within);
  };
  const std::string one_per_node = Web(3, {.container = kHostPort});
  const std::string worker = Worker({.pod = kOnFirstNode});
  ExpectVerdicts({
      {"cannot recover", after("partition", "of: deploy/web, settled: true") + one_per_node,
       "failed"},
      {"time is up first", after("partition", "of: deploy/web, minReady: 3", "1s") + one_per_node,
       "failed", "it has 2 ready"},
      {"slow to notice",
       "timings: kubernetes\n" + after("partition", "of: deploy/web, minReady: 3") + one_per_node,
       "failed"},
      {"can recover",
       "nodes: 4\n" + after("partition", "of: deploy/web, minReady: 3") + one_per_node, "passed"},
      {"the other pods suffice",
       after("partition", "of: deploy/web, minReady: 2", "0s") + one_per_node, "passed", "0.00"},
      {"true before and after", after("stop", "of: deploy/web, maxPods: 3", "1s") + one_per_node,
       "passed"},
      {"a node", after("pause", "of: node/node-1, ready: true", "1s"), "failed"},
      {"a phase", after("stop", "of: pod/worker, phase: Running", "1s") + worker, "failed",
       "died with its node"},
      {"nobody to notice",
       "steps: [{stop: controller-manager}, {partition: node/node-1}, {eventually: [{of: "
       "deploy/web, settled: true}], within: 5s}]" +
           one_per_node,
       "no verdict", "is cut off, as the controller-manager is stopped"},
      {"a later step is due",
       "timings: kubernetes\nsteps: [{partition: node/node-1}, {eventually: [{of: deploy/web, "
       "maxPerNode: 1}], within: 5s}, {at: 10s, heal: all}]" +
           one_per_node,
       "no verdict", "has not noticed"},
  });
}

TEST(VerdictTest, WhatHeldBeforeAChangeMustOutlastIt) {
  const std::string recreate = "strategy: {type: Recreate},";
  const std::string broken = Web(3, {.spec = recreate, .annotations = "@ready: 'false'"});
  const std::string web = Web(3, {.spec = recreate});
  const std::string expect = "{eventually: [{of: deploy/web, minReady: 3}], within: 10s}";
  ExpectVerdicts({
      {"a bad release", "steps: [{apply: v2}, " + expect + "]" + web, "failed", "", broken},
      {"the second to expect",
       "steps: [{apply: v2}, {eventually: [{of: deploy/web, settled: false}], within: 1s}, " +
           expect + "]" + web,
       "failed", "", broken},
      {"a slow controller",
       "steps: [{delay: controller-manager, by: 2s}, {apply: v2}, " + expect + "]" + web, "failed",
       "", broken},
      {"scaled away", "steps: [{scale: deploy/web, replicas: 0}, " + expect + "]" + web, "failed"},
      {"scaled up", "steps: [{scale: deploy/web, replicas: 5}, " + expect + "]" + web, "passed"},
      {"the last step", "always: [{of: deploy/web, minReady: 3}]\nsteps: [{apply: v2}]" + web,
       "failed", "", broken},
      {"a last fault",
       "always: [{of: deploy/web, minReady: 3}]\nsteps: [{partition: zone/zone-a}]" + web,
       "failed"},
  });
}

TEST(VerdictTest, ContainersDieWithTheirNode) {
  const std::string reboot = "nodes: 1\nsteps: [{stop: node/node-1}, {start: node/node-1}";
  ExpectVerdicts({
      {"restarts", "always: [{of: deploy/web, maxRestarts: 0}]\n" + reboot + "]" + Web(1), "failed",
       "the restarts come to 1"},
      {"an old status",
       reboot + ", {eventually: [{of: deploy/web, minReady: 1, maxRestarts: 0}], within: 5s}]" +
           Web(1),
       "failed"},
      {"a new status",
       reboot + ", {eventually: [{of: deploy/web, minReady: 1, minRestarts: 1}], within: 15s}]" +
           Web(1),
       "passed"},
      {"a pause",
       "always: [{of: deploy/web, maxRestarts: 0}]\nnodes: 1\nsteps: [{pause: node/node-1}, "
       "{wait: 1s}, {heal: all}]" +
           Web(1),
       "passed"},
  });
}

TEST(VerdictTest, TheSetUpMustBecomeReady) {
  const std::string wait = "steps: [{wait: 1s}]";
  const std::string unschedulable = Web(2, {.pod = kUnschedulable});
  const std::string complete = "always: [{of: job/smoke, settled: true}]\n" + wait;
  const std::string failing = Smoke({.annotations = "@exit-code: '1'"});
  ExpectVerdicts({
      {"no node fits", wait + unschedulable, "no verdict", "name it under mayStayPending"},
      {"one too many", wait + Web(4, {.container = kHostPort}), "no verdict", "free ports"},
      {"may stay Pending", "mayStayPending: [{of: deploy/web}]\n" + wait + unschedulable, "passed"},
      {"another may",
       "mayStayPending: [{selector: app=worker}]\n" + wait + unschedulable + Worker(),
       "no verdict"},
      {"expected to", "always: [{of: deploy/web, phase: Pending}]\n" + wait + unschedulable,
       "passed"},
      {"another scheduler",
       "mayStayPending: [{of: pod/worker}]\n" + wait + Worker({.pod = "schedulerName: other,"}),
       "passed"},
      {"never ready", wait + Web(1, {.annotations = "@ready: 'false'"}), "no verdict",
       "deployment/web is not ready after 2m"},
      {"a pod that is never ready", wait + Worker({.annotations = "@ready: 'false'"}),
       "no verdict"},
      {"slow", "setUpWithin: 5m\n" + wait + Web(1, {.annotations = "@start-delay: 3m"}), "passed"},
      {"a Job is waited for", complete + Smoke({.annotations = "@run-for: 30s"}), "passed"},
      {"a Job that expires",
       complete + Smoke({.spec = "ttlSecondsAfterFinished: 0,", .annotations = "@run-for: 1s"}) +
           Web(1, {.annotations = "@start-delay: 20s"}),
       "passed"},
      {"an endless Job", wait + Smoke({.annotations = "@run-for: 1h"}), "no verdict",
       "has not finished"},
      {"a suspended Job", wait + Smoke({.spec = "suspend: true,"}), "passed"},
      {"a failed Job", wait + failing, "no verdict", "job/smoke has failed"},
      {"a failed Job that is judged", complete + failing, "failed"},
      {"a Job that should fail", "always: [{of: job/smoke, phase: Failed}]\n" + wait + failing,
       "passed"},
  });
}

TEST(VerdictTest, AStepMustDoSomething) {
  const std::string web = Web(1, {.pod = kOnFirstNode});
  ExpectVerdicts({
      {"crash behind a partition", "steps: [{partition: node/node-1}, {crash: deploy/web}]" + web,
       "no verdict", "did nothing, as node/node-1 is cut off"},
      {"crash that is not heard",
       "steps: [{delay: node/node-1, by: 1m}, {crash: deploy/web}]" + web, "no verdict",
       "no node reported the crash"},
      {"scale", "steps: [{scale: deploy/web, replicas: 1}]" + web, "no verdict", "did nothing"},
      {"apply", "steps: [{apply: same}]" + web, "no verdict", "did nothing", web},
      {"drain", "steps: [{drain: node/node-2}, {drain: node/node-2}]", "no verdict",
       "is drained already"},
      {"restart", "steps: [{apply: paused}, {restart: deploy/web}]" + web, "no verdict",
       "are paused", Web(1, {.spec = "paused: true,", .pod = kOnFirstNode})},
      {"uncordon", "steps: [{uncordon: node/node-1}]", "no verdict", "is not cordoned"},
      {"delete",
       "steps: [{stop: node/node-1}, {delete: pod/worker}, {delete: pod/worker}]" +
           Worker({.pod = kOnFirstNode}),
       "no verdict", "did nothing"},
  });
}

TEST(VerdictTest, AlwaysMustBeObservedAgain) {
  const std::string running = "[{of: pod/worker, phase: Running}]";
  const std::string always = "always: " + running + "\n";
  const std::string outage = "steps: [{stop: api-server}, {wait: 15s}";
  const std::string paused_during_always =
      "steps: [{pause: api-server}, {always: " + running + ", for: 15s}";
  const std::string cut = "timings: kubernetes\nsteps: [{partition: node/node-1}, {wait: 15s}";
  const std::string restarts_once = "@run-for: 12s";
  ExpectVerdicts({
      {"never back", always + outage + "]" + Worker(), "no verdict", "\"heal: api-server\""},
      {"back at the end", always + outage + ", {heal: all}]" + ShortLivedWorker(), "failed"},
      {"nothing happened", always + outage + ", {heal: all}]" + Worker(), "passed"},
      {"a step, never back", paused_during_always + "]" + Worker(), "no verdict"},
      {"a step that may have broken", paused_during_always + ", {heal: all}]" + ShortLivedWorker(),
       "no verdict", "could not be observed in its time"},
      {"a step that held", paused_during_always + ", {heal: all}]" + Worker(), "passed",
       "now that the nodes have reported"},
      {"eventually",
       "steps: [{stop: api-server}, {eventually: " + running + ", within: 1s}]" + Worker(),
       "no verdict"},
      {"a restart",
       "always: [{of: deploy/web, minReady: 1}]\n" + outage + ", {heal: all}]" +
           Web(1, {.annotations = restarts_once}),
       "failed", "while a container restarted"},
      {"two restarts",
       "always: [{of: deploy/web, minReady: 1}]\n" + outage + ", {heal: all}]" +
           Web(2, {.annotations = restarts_once}),
       "no verdict", "perhaps at once"},
      {"a partition", always + cut + "]" + ShortLivedWorker(), "no verdict",
       "\"heal: node/node-1\""},
      {"a pod that starts",
       "steps: [{apply: p}, {wait: 1s}, {stop: api-server}, {always: [{of: pod/worker, phase: "
       "Pending}], for: 15s}, {heal: all}]",
       "no verdict", "worker is Running", Worker({.annotations = "@start-delay: 5s"})},
      {"a restart in a step",
       "steps: [{stop: api-server}, {always: [{of: deploy/web, minReady: 1}], for: 15s}, {heal: "
       "all}]" +
           Web(1, {.annotations = restarts_once}),
       "no verdict", "it has 0 ready"},
      {"a restart before a step",
       outage + ", {heal: all}, {wait: 1s}, {always: [{of: deploy/web, minReady: 1}], for: 3s}]" +
           Web(1, {.annotations = restarts_once}),
       "passed"},
      {"a delay", always + "steps: [{delay: node/node-1, by: 1m}, {wait: 2s}]" + ShortLivedWorker(),
       "no verdict", "\"heal: node/node-1\""},
      {"an evicted pod",
       "always: [{of: deploy/web, maxRestarts: 0}]\nsteps: [{partition: node/node-1}, {wait: 7s}]" +
           Web(1, {.pod = kPrefersFirstNode, .annotations = "@run-for: 5s"}),
       "no verdict"},
      {"a partition that ends", always + cut + ", {heal: all}]" + ShortLivedWorker(), "failed"},
  });
}

TEST(VerdictTest, SimulatedNodesRunNoCommand) {
  const auto expect = [](const char* expectation) {
    return absl::Substitute("steps: [{eventually: [{$0}], within: 5s}]", expectation);
  };
  const std::string settled = expect("of: job/smoke, settled: true");
  const std::string advice = "or use --on compose";
  ExpectVerdicts({
      {"a Job", settled + Smoke(), "no verdict", advice},
      {"its pods", expect("selector: app=smoke, phase: Succeeded") + Smoke(), "no verdict", advice},
      {"none left", expect("of: job/smoke, maxPods: 0") + Smoke(), "no verdict", advice},
      {"always",
       "always: [{of: pod/worker, phase: Succeeded}]\nsteps: [{wait: 1s}]" +
           Worker({.pod = "restartPolicy: OnFailure,"}),
       "no verdict", advice},
      {"running at once", expect("of: job/smoke, maxRunning: 1") + Smoke(), "no verdict", advice},
      {"still running", expect("of: job/smoke, phase: Running") + Smoke(), "no verdict", advice},
      {"a bad annotation", settled + Smoke({.annotations = "@run-for: soon"}), "no verdict"},
      {"an exit code", settled + Smoke({.annotations = "@exit-code: '0'"}), "passed"},
      {"not judged", "steps: [{wait: 1s}]" + Smoke(), "passed", "job/smoke was not run"},
  });
}

TEST(VerdictTest, MaxRunningCountsWhatTheClusterHasGivenUp) {
  const auto after = [](const char* fault) {
    return absl::Substitute(
        "always: [{of: deploy/web, maxRunning: 1, maxPods: 1}]\n"
        "steps: [{$0: node/node-1}, {wait: 15s}, {heal: all}, {wait: 5s}]",
        fault);
  };
  const std::string web = Web(1, {.pod = kPrefersFirstNode});
  const std::string no_grace = absl::StrCat(kPrefersFirstNode, "terminationGracePeriodSeconds: 0,");
  ExpectVerdicts({
      {"cut off", after("partition") + web, "failed", "it has 2 running"},
      {"frozen", after("pause") + web, "failed", "it has 2 running"},
      {"dead", after("stop") + web, "passed"},
      {"deleted by force", after("partition") + Web(1, {.pod = no_grace}), "failed",
       "deleted, unknown to its node"},
      {"a node that hears late",
       "always: [{of: deploy/web, maxRunning: 1}]\nsteps: [{delay: node/node-1, by: 10s}, {drain: "
       "node/node-1}]" +
           Web(1, {.pod = no_grace}),
       "failed", "it has 2 running"},
      {"a StatefulSet waits",
       absl::StrReplaceAll(after("partition"), {{"deploy/", "sts/"}}) +
           Web(1, {.pod = kPrefersFirstNode}, "StatefulSet"),
       "passed"},
  });
}

TEST(VerdictTest, APassSaysWhatItLeavesOut) {
  const std::string loss = "steps: [{stop: node/node-1}, {wait: 20s}]";
  const std::string probe = "readinessProbe: {tcpSocket: {port: 80}, initialDelaySeconds: 15},";
  ExpectVerdicts({
      {"not recovered", loss + Web(3, {.container = kHostPort}), "passed",
       "deployment/web had not recovered when the drill ended"},
      {"a probe", loss + Web(3, {.container = probe}), "passed",
       "leaves out the delay of its probes"},
  });
}

}  // namespace
}  // namespace pinnace::drill
