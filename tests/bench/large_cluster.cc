#include <algorithm>
#include <array>
#include <csignal>
#include <optional>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/time/clock.h>

#include "libs/base/subprocess.h"
#include "tests/bench/bench_cluster.h"
#include "tests/bench/benchmarks.h"
#include "tests/bench/workloads.h"
#include "tools/local/daemon.h"
#include "tools/local/fault_calls.h"

namespace pinnace::bench {
namespace {

constexpr int kExtraLoad = 1000;

BenchCluster::Rate RunPlain(BenchCluster& cluster, const Options& options) {
  return cluster.Run(Workloads()[0].make(options.pods), options.pods);
}

// These pods have a higher priority than the workload's, so that each is also tried for preemption.
void AddPodsThatNeverFit(BenchCluster& cluster) {
  const Revision before = cluster.CurrentRevision();
  for (int i = 0; i < kExtraLoad / kReplicas; ++i) {
    v1::ReplicaSet set = PlainSet(absl::StrCat("huge-", i));
    v1::PodSpec& pod = *set.mutable_spec()->mutable_template_()->mutable_spec();
    pod.set_priority_class_name("system-cluster-critical");
    (*pod.mutable_containers(0)->mutable_resources()->mutable_requests())["cpu"].set_value("1000");
    Must(cluster.connection().Commit(Write::ToCreate(set)));
  }
  cluster.AwaitPods("status.phase=Pending", before, kExtraLoad);
}

// Each watch follows the pods of one ReplicaSet, and reads all that it is sent.
std::vector<Handle> OpenWatches(BenchCluster& cluster) {
  std::vector<Handle> watches(kExtraLoad);
  for (int i = 0; i < kExtraLoad; ++i) {
    watches[i] = cluster.connection().client().Watch(
        {.selections = {{.kind = &kinds::kPod, .label_selector = absl::StrCat("app=app-", i)}}},
        {.on_batch = [](const WatchBatch&) {},
         .on_end = [](const absl::Status& why) { Must(why); }});
  }
  return watches;
}

void ListWithKubectl(BenchCluster& cluster) {
  EventLoop& loop = cluster.connection().loop();
  const absl::Time start = absl::Now();
  const Handle kubectl =
      RunProgram(loop,
                 {"kubectl", "--kubeconfig", cluster.folder() / "kubeconfig", "get", "pods", "-A",
                  "--no-headers"},
                 "", [&](const absl::StatusOr<std::string>& output) {
                   absl::PrintF("kubectl get pods -A prints %d lines in %.1f s\n",
                                std::ranges::count(Must(output), '\n'), SecondsSince(start));
                   loop.Stop();
                 });
  loop.Run();
}

void KillApiServer(BenchCluster& cluster) {
  const absl::Time start = absl::Now();
  Must(local::Daemon::Stop({local::Daemon(cluster.folder(), "api-server")}, SIGKILL));
  Must(cluster.processes().StartProcess("api-server"));
  Must(cluster.connection().AwaitServing(absl::Minutes(1)));
  absl::PrintF("A killed api-server serves again after %.1f s\n", SecondsSince(start));
  absl::SleepFor(absl::Seconds(10));  // Longer than the node grace.
}

void LoseZone(BenchCluster& cluster) {
  local::Connection& connection = cluster.connection();
  Selection in_zone{.kind = &kinds::kPod};
  for (const ObjectPtr& node :
       Must(connection.List(
                {.kind = &kinds::kNode, .label_selector = "topology.kubernetes.io/zone=zone-a"}))
           .objects) {
    in_zone.nodes.emplace_back(node->name());
  }
  const size_t pods = Must(connection.List(in_zone)).objects.size();
  const Revision before = cluster.CurrentRevision();
  Must(local::InjectFault(connection, MakeFault("zone/zone-a", v1::Fault::STOP)));

  std::optional<absl::Time> first_eviction;
  size_t replaced = 0;
  Must(connection.Watch(
      {.selections = {{.kind = &kinds::kPod, .field_selector = "status.phase=Running"}},
       .after = before},
      [&](const WatchBatch& batch) {
        for (const auto& [type, pod] : batch.events) {
          if (!first_eviction && pod->terminating()) first_eviction = absl::Now();
          replaced += type == WatchEvent::Type::kAdded ? 1 : 0;
        }
        return replaced >= pods ? local::Connection::Next::kStop
                                : local::Connection::Next::kContinue;
      },
      absl::Minutes(10)));
  absl::PrintF("A lost zone's %d pods are Running elsewhere %.1f s after the first eviction\n",
               pods, SecondsSince(first_eviction.value_or(absl::Now())));
}

}  // namespace

void MeasureWorkloads(const Options& options) {
  absl::PrintF(
      "\n%d nodes, %d pods, from created to Running:\n%-14s %8s %7s %9s %11s %13s %8s %11s\n",
      options.nodes, options.pods, "", "seconds", "pods/s", "vs plain", "CPU us/pod",
      "vs 1/10 size", "MiB PSS", "nodes lost");
  double plain = 0;
  for (const auto& [name, make] : Workloads()) {
    if (!options.workload.empty() && options.workload != name) continue;
    // The CPU cost per pod at a tenth of the size. Such a run lasts only a second or two, so the
    // median of three is taken.
    std::array<double, 3> tenth{};
    for (double& cpu : tenth) {
      cpu = BenchCluster(options.nodes / 10)
                .Run(make(options.pods / 10), options.pods / 10)
                .cpu_microseconds;
    }
    std::ranges::sort(tenth);
    BenchCluster cluster(options.nodes);
    const BenchCluster::Rate full = cluster.Run(make(options.pods), options.pods);
    if (plain == 0) plain = full.pods_per_second;
    const double memory = cluster.PssMebibytes();
    absl::PrintF("%-14s %8.1f %7.0f %9.2f %11.0f %13.2f %8.0f %11d\n", name, full.seconds,
                 full.pods_per_second, full.pods_per_second / plain, full.cpu_microseconds,
                 full.cpu_microseconds / tenth[1], memory, cluster.NodesLost());
  }
}

void MeasureBurdens(const Options& options) {
  double unburdened = 0;
  absl::PrintF("\n%-28s %7s %8s\n", "The plain workload, with", "pods/s", "ratio");
  const auto measure = [&](const char* name, auto add_burden) {
    BenchCluster cluster(options.nodes);
    const std::vector<Handle> held = add_burden(cluster);
    const double rate = RunPlain(cluster, options).pods_per_second;
    if (unburdened == 0) unburdened = rate;
    absl::PrintF("%-28s %7.0f %8.2f\n", name, rate, rate / unburdened);
  };
  measure("nothing else", [](BenchCluster&) { return std::vector<Handle>(); });
  measure("1000 pods that never fit", [](BenchCluster& cluster) {
    AddPodsThatNeverFit(cluster);
    return std::vector<Handle>();
  });
  measure("1000 open watches", OpenWatches);
}

void MeasureFailures(const Options& options) {
  BenchCluster cluster(options.nodes);
  RunPlain(cluster, options);
  absl::PrintF("\nWith %d nodes (up in %.1f s) and %d pods Running:\n", options.nodes,
               cluster.start_seconds(), options.pods);
  ListWithKubectl(cluster);
  KillApiServer(cluster);
  absl::PrintF("Nodes wrongly found unreachable so far: %d\n", cluster.NodesLost());
  LoseZone(cluster);
}

}  // namespace pinnace::bench
