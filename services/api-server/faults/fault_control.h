#pragma once

#include <string>
#include <utility>
#include <vector>

#include "libs/base/clock.h"
#include "services/api-server/faults/fault_gate.h"
#include "services/api-server/store/store.h"
#include "services/api-server/write/own_writes.h"

namespace pinnace::api_server {

// A fault that the agent of a real node has to carry out.
struct RealNodeFault {
  ObjectPtr node;
  v1::Fault::Type type = kNoFault;  // Either kNoFault, or a type for which CutsOff() holds.
};

// What an Inject() or a Heal() has made durable.
struct FaultChange {
  v1::FaultList faults;  // All the faults that are now in force.
  // The real nodes among the call's targets that are cut off now, or were until now.
  std::vector<RealNodeFault> real_nodes;
};

// The calls of the Faults service. A request that is refused is answered from inside the call.
//
// The faults are kept in a ConfigMap, one to a line, so that a partition outlasts the api-server.
// The ConfigMap's name carries the version of that format. A line that cannot be parsed is ignored.
class FaultControl {
 public:
  static constexpr char kConfigMap[] = "pinnace-faults-v1";  // It is in kube-system.

  FaultControl(const Clock& clock, Store& store, StageOwnWrites stage, FaultGate& gate)
      : clock_(clock), store_(store), stage_(std::move(stage)), gate_(gate) {}

  void Inject(const v1::Fault& fault, Reply<FaultChange> reply);
  void Heal(const std::string& target, Reply<FaultChange> reply);
  v1::FaultList List() const;
  void CrashContainer(const v1::CrashContainerRequest& request,
                      Reply<v1::CrashContainerResponse> reply);

  // Puts in force the faults that are now durable. Call it after each load and each commit.
  void Refresh();

 private:
  // Returns the ConfigMap of faults, pending or durable, or null if there is none.
  ObjectPtr LatestConfigMap() const;
  // Returns the single targets that a Heal() of `target` is about.
  absl::StatusOr<std::vector<std::string>> TargetsToHeal(const std::string& target,
                                                         const FaultTable& faults) const;
  std::vector<RealNodeFault> RealNodesAmong(const std::vector<std::string>& targets,
                                            const FaultTable& before,
                                            const FaultTable& after) const;
  // Stores `faults`, in one commit with `writes`. `targets` are those whose faults have changed.
  void Save(const FaultTable& faults, const std::vector<std::string>& targets,
            std::vector<Write> writes, Reply<FaultChange> reply);
  void Commit(std::vector<Write> writes, Store::Waiter done);

  const Clock& clock_;
  Store& store_;
  const StageOwnWrites stage_;
  FaultGate& gate_;
  ObjectPtr in_force_;  // The version of the ConfigMap whose faults the gate has.
};

}  // namespace pinnace::api_server
