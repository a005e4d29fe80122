#include <filesystem>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/time/clock.h>

#include "libs/base/address.h"
#include "libs/base/subprocess.h"
#include "tests/bench/bench_cluster.h"
#include "tests/bench/benchmarks.h"
#include "tests/bench/workloads.h"

namespace pinnace::bench {

void MeasureIdle(const Options& /*options*/) {
  const BenchCluster cluster(3);
  constexpr absl::Duration kIdle = absl::Seconds(10);
  absl::SleepFor(absl::Seconds(2));
  const absl::Duration cpu = cluster.CpuTime();
  absl::SleepFor(kIdle);
  const double load = absl::FDivDuration(cluster.CpuTime() - cpu, kIdle);
  absl::PrintF("3 nodes: up in %.2f s; idle, %.0f MiB PSS and %.2f%% of a core\n",
               cluster.start_seconds(), cluster.PssMebibytes(), 100 * load);
}

// Measures from the change of a Deployment's image until it reports that the rollout is complete.
void MeasureRollout(const Options& /*options*/) {
  constexpr int kPods = 1000;
  BenchCluster cluster(100);
  v1::Deployment deployment = PlainDeployment("web", kPods);
  const auto roll_out = [&](Write write) {
    const WriteResult written = Must(cluster.connection().Commit(std::move(write)));
    Must(cluster.connection().Watch(
        {.selections = {{&kinds::kDeployment}}, .after = written.revision},
        [&](const WatchBatch& batch) {
          if (batch.events.empty()) return local::Connection::Next::kContinue;
          const auto status = batch.events.back().object->As<v1::Deployment>().status();
          const bool complete = status.observed_generation() == written.object->generation() &&
                                status.replicas() == kPods && status.updated_replicas() == kPods &&
                                status.available_replicas() == kPods;
          return complete ? local::Connection::Next::kStop : local::Connection::Next::kContinue;
        },
        absl::Minutes(10)));
  };
  roll_out(Write::ToCreate(deployment));
  deployment.mutable_spec()->mutable_template_()->mutable_spec()->mutable_containers(0)->set_image(
      "app:2");
  const absl::Time start = absl::Now();
  roll_out(Write::ToUpdate(deployment));
  absl::PrintF("A Deployment of %d replicas on 100 nodes rolls out in %.2f s\n", kPods,
               SecondsSince(start));
}

void MeasureStores(const Options& /*options*/) {
  constexpr int kNodes = 1000;
  constexpr int kPods = 30'000;
  const auto rate = [](const std::string& store) {
    return BenchCluster(kNodes, store).Run(Workloads()[0].make(kPods), kPods).pods_per_second;
  };
  const double on_sqlite = rate("");

  const std::filesystem::path data = ScratchFolder("etcd");
  const Handle remove_data([&data] { std::filesystem::remove_all(data); });
  const std::vector<int> ports = FreePorts(2);
  const std::string address = absl::StrCat("127.0.0.1:", ports[0]);
  EventLoop unused;
  const Handle etcd = RunProgram(
      unused,
      {"etcd", "--data-dir", data, "--logger=zap", "--log-level=error",
       "--listen-client-urls=http://" + address, "--advertise-client-urls=http://" + address,
       absl::StrCat("--listen-peer-urls=http://127.0.0.1:", ports[1])},
      "", [](const auto&) {});
  const double on_etcd = rate("etcd://" + address);
  absl::PrintF("%d nodes, %d pods: %.0f pods/s on SQLite, and %.0f on one member of etcd (%.2f)\n",
               kNodes, kPods, on_sqlite, on_etcd, on_etcd / on_sqlite);
}

// Each second, the oldest of twenty ReplicaSets is deleted, and one with a new name is made.
void MeasureChurn(const Options& options) {
  constexpr int kSets = 20;
  constexpr int kReports = 6;
  BenchCluster cluster(100);
  absl::PrintF("\n100 nodes, 2000 pods, of which 100 are replaced each second:\n%8s %9s %13s\n",
               "minutes", "MiB PSS", "MiB database");
  const absl::Time start = absl::Now();
  for (int second = 0, reports = 0; reports < kReports; ++second) {
    absl::SleepFor(start + absl::Seconds(second) - absl::Now());
    Must(cluster.connection().Commit(Write::ToCreate(PlainSet(absl::StrCat("app-", second)))));
    if (second >= kSets) {
      Must(cluster.connection().Commit({&kinds::kReplicaSet,
                                        {"default", absl::StrCat("app-", second - kSets)},
                                        Write::Delete()}));
    }
    if (absl::Seconds(second) < options.churn * (reports + 1) / kReports) continue;
    ++reports;
    absl::PrintF("%8.0f %9.0f %13.0f\n", second / 60.0, cluster.PssMebibytes(),
                 cluster.DatabaseMebibytes());
  }
}

}  // namespace pinnace::bench
