// The scheduler's decision alone: filter and score every node, pick one, and count the pod there.

#include <string>
#include <variant>
#include <vector>

#include <absl/strings/str_cat.h>
#include <benchmark/benchmark.h>

#include "libs/contracts/numbered_node.h"
#include "libs/object/well_known.h"
#include "services/scheduler/decision.h"
#include "tests/bench/workloads.h"

namespace pinnace::bench {
namespace {

constexpr int kPodsPerNode = 10;

ObjectPtr RoomyNode(int number) {
  v1::Node node = NumberedNode(number);
  (*node.mutable_metadata()->mutable_labels())[kHostnameLabel] = node.metadata().name();
  auto& room = *node.mutable_status()->mutable_allocatable();
  room["cpu"].set_value("8");
  room["memory"].set_value("32Gi");
  room["pods"].set_value("110");
  return Object::From(node);
}

// Puts the workload's objects in the index, with the pods that a controller would make of them.
std::vector<const scheduler::IndexedPod*> AddPods(const Workload& workload, int count,
                                                  scheduler::ClusterIndex& index) {
  std::vector<const scheduler::IndexedPod*> pods;
  for (const Write& write : workload.make(count)) {
    const ObjectPtr object =
        Object::FromBytes(*write.kind, std::get<Write::Create>(write.action).bytes);
    if (write.kind == &kinds::kPod) {
      pods.push_back(index.PutPod(object));
      continue;
    }
    index.Apply(nullptr, object);
    const auto set = object->As<v1::ReplicaSet>();
    v1::Pod pod;
    *pod.mutable_metadata() = set.spec().template_().metadata();
    *pod.mutable_spec() = set.spec().template_().spec();
    v1::OwnerReference& owner = *pod.mutable_metadata()->add_owner_references();
    owner.set_api_version("apps/v1");
    owner.set_kind("ReplicaSet");
    owner.set_name(set.metadata().name());
    owner.set_controller(true);
    for (int i = 0; i < set.spec().replicas(); ++i) {
      pod.mutable_metadata()->set_name(absl::StrCat(object->name(), "-", i));
      pods.push_back(index.PutPod(Object::From(pod)));
    }
  }
  return pods;
}

void MeasureDecisions(benchmark::State& state, const Workload& workload, int nodes) {
  scheduler::ClusterIndex index;
  const scheduler::Profile profile = scheduler::MakeProfile(index);
  for (int number = 1; number <= nodes; ++number) index.Apply(nullptr, RoomyNode(number));
  const std::vector<const scheduler::IndexedPod*> pods =
      AddPods(workload, nodes * kPodsPerNode, index);
  Random random(1);
  for (size_t next = 0; state.KeepRunning(); ++next) {
    const scheduler::IndexedPod& pod = *pods[next];
    const scheduler::Decision decision =
        scheduler::Decide(index, profile, scheduler::CandidateOf(index, profile, pod));
    if (!decision.fits()) {
      state.SkipWithError("a pod does not fit");
      return;
    }
    index.Assume(pod, scheduler::PickWinner(decision, random));
  }
}

}  // namespace
}  // namespace pinnace::bench

int main(int argc, char** argv) {
  namespace bench = pinnace::bench;
  benchmark::Initialize(&argc, argv);
  for (const bench::Workload& workload : bench::Workloads()) {
    if (workload.make(bench::kReplicas).front().kind == &pinnace::kinds::kDeployment) continue;
    for (const int nodes : {500, 5000}) {
      const std::string name = absl::StrCat(workload.name, "/nodes:", nodes);
      benchmark::RegisterBenchmark(name.c_str(), bench::MeasureDecisions, workload, nodes)
          ->Iterations(int64_t{nodes} * bench::kPodsPerNode)
          ->Unit(benchmark::kMicrosecond);
    }
  }
  benchmark::RunSpecifiedBenchmarks();
}
