#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "libs/client/informer.h"
#include "tests/torture/custom_invariants.h"
#include "tools/simulation/virtual_cluster.h"

namespace pinnace::torture {

// What must hold after every single change, whatever is broken at the time. It reads the disk, and
// shares no logic with the components that it judges.
class Invariants {
 public:
  // The built-in kinds that a watcher follows, besides every custom kind.
  static constexpr const Kind* kWatched[] = {&kinds::kPod, &kinds::kNode, &kinds::kConfigMap,
                                             &kinds::kReplicaSet};

  explicit Invariants(VirtualCluster& cluster);

  // The first invariant that broke, and how.
  const std::optional<std::string>& violation() const { return violation_; }

  void OnSending(const Write& write) { custom_.OnSending(write); }
  void OnAcknowledged(const Write& write, const WriteResult& result);
  // Checks the cache of a watcher, which must follow the kinds of kWatched and the custom ones.
  void OnWatcherAdvanced(const Informer& watcher);
  // Records that an agent has started or stopped running a pod.
  void OnRunning(const std::string& pod, bool running);

  // Returns what is not yet as it should be, or nothing if the cluster has converged. Call it once
  // every fault is healed.
  std::optional<std::string> Unconverged() const;

 private:
  void OnChange(const ObjectPtr& before, const ObjectPtr& after);
  void CheckEmptied(absl::string_view ns);
  void CheckNamespaceOf(const Object& created);
  void CheckBinding(const Object& pod);
  void CheckCreation(const Object& pod);
  void Fail(absl::string_view invariant, absl::string_view how);

  VirtualCluster& cluster_;
  const api_server::MemoryDisk& disk_;
  CustomInvariants custom_;
  std::optional<std::string> violation_;
  Revision revision_;
  // The name of the object that each revision changed.
  std::map<Revision, std::string> changed_at_;
  uint64_t digest_ = 0;  // The digest of all watched objects.
  std::map<Revision, uint64_t> digest_at_;
  std::map<std::string, std::map<int64_t, int>> replicas_at_;  // By uid and generation.
  std::map<std::string, int> instances_;  // How many copies of each StatefulSet pod run.
};

}  // namespace pinnace::torture
