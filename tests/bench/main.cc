// Measures a cluster of real processes, with TLS, events and durable storage all on.

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/time/clock.h>

#include "libs/api/well_known.h"
#include "libs/base/command_line.h"
#include "pinnace/v1/deployment.pb.h"
#include "pinnace/v1/replication.pb.h"
#include "tests/bench/bench_cluster.h"

namespace pinnace {
namespace {

constexpr int kReplicas = 100;

struct Size {
  int nodes = 1000;
  int pods = 5000;
};

v1::ReplicaSet MakeSet(const std::string& app, bool anti_affinity) {
  v1::ReplicaSet set;
  set.mutable_metadata()->set_name(app);
  set.mutable_spec()->set_replicas(kReplicas);
  (*set.mutable_spec()->mutable_selector()->mutable_match_labels())["app"] = app;
  v1::PodTemplateSpec& pod = *set.mutable_spec()->mutable_template_();
  (*pod.mutable_metadata()->mutable_labels())["app"] = app;
  v1::Container& container = *pod.mutable_spec()->add_containers();
  container.set_name("app");
  container.set_image("app:1");
  auto& requests = *container.mutable_resources()->mutable_requests();
  requests["cpu"].set_value("100m");
  requests["memory"].set_value("128Mi");
  if (anti_affinity) {
    v1::PodAffinityTerm& term = *pod.mutable_spec()
                                     ->mutable_affinity()
                                     ->mutable_pod_anti_affinity()
                                     ->add_required_during_scheduling_ignored_during_execution();
    *term.mutable_label_selector() = set.spec().selector();
    term.set_topology_key(kHostnameLabel);
  }
  return set;
}

absl::Status MeasureFootprint() {
  const absl::StatusOr<std::unique_ptr<BenchCluster>> cluster = BenchCluster::Start(3);
  if (!cluster.ok()) return cluster.status();
  constexpr absl::Duration kIdle = absl::Seconds(5);
  absl::SleepFor(absl::Seconds(1));
  const absl::Duration cpu = (*cluster)->CpuTime();
  absl::SleepFor(kIdle);
  absl::PrintF("3 nodes: up in %.2f s; idle, %.0f MiB PSS and %.1f%% of a core\n",
               absl::ToDoubleSeconds((*cluster)->start_time()), (*cluster)->PssMebibytes(),
               100 * absl::FDivDuration((*cluster)->CpuTime() - cpu, kIdle));
  return absl::OkStatus();
}

// From the creation of the ReplicaSets until a watch has seen every pod bound. Returns pods/s.
absl::StatusOr<double> MeasureThroughput(Size size, bool anti_affinity, double baseline) {
  const absl::StatusOr<std::unique_ptr<BenchCluster>> started = BenchCluster::Start(size.nodes);
  if (!started.ok()) return started.status();
  BenchCluster& cluster = **started;
  WriteBatch sets{.return_objects = false};
  for (int i = 0; i < size.pods / kReplicas; ++i) {
    sets.writes.push_back(Write::ToCreate(MakeSet(absl::StrCat("app-", i), anti_affinity)));
  }
  const size_t pods = sets.writes.size() * kReplicas;

  const absl::Duration cpu_before = cluster.CpuTime();
  const absl::Time start = absl::Now();
  const auto created = cluster.connection().Commit(std::move(sets));
  if (!created.ok()) return created.status();
  size_t bound = 0;
  absl::flat_hash_set<std::string> placements;
  const absl::Status watched = cluster.connection().Watch(
      {.selections = {{.kind = &kinds::kPod, .field_selector = "spec.nodeName!="}},
       .after = created->front().revision},
      [&](const WatchBatch& batch) {
        for (const auto& [type, pod] : batch.events) {
          if (type != WatchEvent::Type::kAdded) continue;
          ++bound;
          placements.insert(absl::StrCat(pod->controller()->name, "/", pod->node_name()));
        }
        return bound >= pods ? Connection::Next::kStop : Connection::Next::kContinue;
      },
      absl::Minutes(10));
  if (!watched.ok()) return watched;
  const double rate = static_cast<double>(pods) / absl::ToDoubleSeconds(absl::Now() - start);
  const absl::Duration cpu = (cluster.CpuTime() - cpu_before) / pods;
  if (anti_affinity && placements.size() != pods) {
    return absl::InternalError("two anti-affine pods share a node");
  }
  absl::PrintF("%-15s %8.0f %14.0f %9.0f %10.2f\n", anti_affinity ? "anti-affinity" : "plain", rate,
               absl::ToDoubleMicroseconds(cpu), cluster.PssMebibytes(),
               baseline > 0 ? rate / baseline : 1);
  return rate;
}

// From the change of a Deployment's image until it reports that the rollout is complete.
absl::Status MeasureRollout() {
  constexpr int kPods = 1000;
  const absl::StatusOr<std::unique_ptr<BenchCluster>> started = BenchCluster::Start(100);
  if (!started.ok()) return started.status();
  Connection& cluster = (*started)->connection();
  const v1::ReplicaSet set = MakeSet("web", false);
  v1::Deployment deployment;
  *deployment.mutable_metadata() = set.metadata();
  deployment.mutable_spec()->set_replicas(kPods);
  *deployment.mutable_spec()->mutable_selector() = set.spec().selector();
  *deployment.mutable_spec()->mutable_template_() = set.spec().template_();
  const auto roll_out = [&](Write write) {
    const absl::StatusOr<WriteResult> written = cluster.Commit(std::move(write));
    if (!written.ok()) return written.status();
    return cluster.Watch(
        {.selections = {{&kinds::kDeployment}}, .after = written->revision},
        [&](const WatchBatch& batch) {
          if (batch.events.empty()) return Connection::Next::kContinue;
          const auto status = batch.events.back().object->As<v1::Deployment>().status();
          const bool complete = status.observed_generation() == written->object->generation() &&
                                status.replicas() == kPods && status.updated_replicas() == kPods &&
                                status.available_replicas() == kPods;
          return complete ? Connection::Next::kStop : Connection::Next::kContinue;
        },
        absl::Minutes(10));
  };
  if (absl::Status status = roll_out(Write::ToCreate(deployment)); !status.ok()) return status;
  deployment.mutable_spec()->mutable_template_()->mutable_spec()->mutable_containers(0)->set_image(
      "app:2");
  const absl::Time start = absl::Now();
  if (absl::Status status = roll_out(Write::ToUpdate(deployment)); !status.ok()) return status;
  absl::PrintF("A Deployment of %d replicas on 100 nodes rolls out in %.2f s\n", kPods,
               absl::ToDoubleSeconds(absl::Now() - start));
  return absl::OkStatus();
}

absl::Status Measure(Size size) {
  if (absl::Status status = MeasureFootprint(); !status.ok()) return status;
  if (absl::Status status = MeasureRollout(); !status.ok()) return status;
  absl::PrintF("\n%d nodes, %d pods, from created to bound:\n%-15s %8s %14s %9s %10s\n", size.nodes,
               size.pods, "", "pods/s", "CPU us/pod", "MiB PSS", "vs plain");
  const absl::StatusOr<double> plain = MeasureThroughput(size, false, 0);
  if (!plain.ok()) return plain.status();
  return MeasureThroughput(size, true, *plain).status();
}

}  // namespace
}  // namespace pinnace

int main(int argc, char** argv) {
  pinnace::Size size;
  pinnace::Command program("pinnace-bench", "Measures start time, memory and pods per second.");
  program.Option("--nodes", size.nodes, "Default: 1000").Between(pinnace::kReplicas, 20'000);
  program.Option("--pods", size.pods, "Default: 5000").Between(pinnace::kReplicas, 1'000'000);
  program.OnRun([&size] { return pinnace::Measure(size); });
  return program.Main(argc, argv);
}
