// Usage: failover CLUSTER_FOLDER

#include <iostream>
#include <map>
#include <set>
#include <string>

#include <absl/strings/str_join.h>

#include "pinnace/v1/replication.pb.h"
#include "tools/pinnace/connection.h"
#include "tools/pinnace/faults/calls.h"

namespace {

using namespace pinnace;  // NOLINT(google-build-using-namespace)

v1::ReplicaSet ThreeReplicas() {
  v1::ReplicaSet set;
  set.mutable_metadata()->set_name("failover");
  v1::ReplicaSetSpec& spec = *set.mutable_spec();
  spec.set_replicas(3);
  (*spec.mutable_selector()->mutable_match_labels())["app"] = "failover";
  (*spec.mutable_template_()->mutable_metadata()->mutable_labels())["app"] = "failover";
  v1::Container& container = *spec.mutable_template_()->mutable_spec()->add_containers();
  container.set_name("web");
  container.set_image("nginx");
  return set;
}

// Watches until three pods run on nodes other than `besides`, and gives those nodes.
absl::StatusOr<std::multiset<std::string>> AwaitThree(Connection& cluster,
                                                      const std::string& besides) {
  std::map<ObjectKey, std::string> homes;
  const auto on_batch = [&](const WatchBatch& batch) {
    for (const auto& [type, pod] : batch.events) {
      homes[pod->key()] = std::string(pod->node_name());
      if (type == WatchEvent::Type::kDeleted || pod->terminating() || pod->node_name() == besides) {
        homes.erase(pod->key());
      }
    }
    return homes.size() == 3 ? Connection::Next::kStop : Connection::Next::kContinue;
  };
  const Selection running = {.kind = &kinds::kPod,
                             .label_selector = "app=failover",
                             .field_selector = "status.phase=Running"};
  const absl::Status status = cluster.Watch({.selections = {running}}, on_batch, absl::Minutes(1));
  if (!status.ok()) return status;
  std::multiset<std::string> nodes;
  for (const auto& [pod, node] : homes) nodes.insert(node);
  return nodes;
}

absl::Status Run(Connection& cluster) {
  absl::Status status = cluster.Commit(Write::ToCreate(ThreeReplicas())).status();
  if (!status.ok()) return status;
  const auto before = AwaitThree(cluster, "");
  if (!before.ok()) return before.status();
  std::cout << "running on " << absl::StrJoin(*before, " ") << "\n";

  const std::string& victim = *before->begin();
  status = InjectFault(cluster, MakeFault(NodeTarget(victim), v1::Fault::STOP)).status();
  if (!status.ok()) return status;
  std::cout << "stopped " << victim << "\n";
  const auto after = AwaitThree(cluster, victim);
  if (!after.ok()) return after.status();
  std::cout << "recovered on " << absl::StrJoin(*after, " ") << "\n";

  status = HealFault(cluster, kAllTargets).status();
  if (!status.ok()) return status;
  return cluster.Commit({&kinds::kReplicaSet, {"default", "failover"}, Write::Delete()}).status();
}

}  // namespace

int main(int argc, char** argv) {
  const auto cluster = Connection::Open(argc == 2 ? argv[1] : ".pinnace");
  const absl::Status status = cluster.ok() ? Run(**cluster) : cluster.status();
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
