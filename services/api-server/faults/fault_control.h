#pragma once

#include <string>
#include <vector>

#include "services/api-server/registry/faults/fault_gate.h"
#include "services/api-server/registry/write_path.h"
#include "services/api-server/store/store.h"

namespace pinnace::api_server {

// What the agent of a real node has to carry out.
struct RealNodeFault {
  ObjectPtr node;
  v1::Fault::Type type = kNoFault;  // Or one that CutsOff().
};

// What an Inject or a Heal has made durable.
struct FaultChange {
  v1::FaultList faults;
  // The real nodes among its targets that are cut off now, or were until now.
  std::vector<RealNodeFault> real_nodes;
};

// The calls of the Faults service. A request that is refused is answered from inside the call.
//
// The faults are kept in a ConfigMap, one to a line, so that a partition outlasts the api-server.
// Its name carries the version of that format. A line that makes no sense is ignored.
class FaultControl {
 public:
  static constexpr char kConfigMap[] = "pinnace-faults-v1";  // In kube-system.

  FaultControl(const Clock& clock, Store& store, WritePath& writes, FaultGate& gate)
      : clock_(clock), store_(store), writes_(writes), gate_(gate) {}

  void Inject(const v1::Fault& fault, Reply<FaultChange> reply);
  void Heal(const std::string& target, Reply<FaultChange> reply);
  v1::FaultList List() const;
  void CrashContainer(const v1::CrashContainerRequest& request,
                      Reply<v1::CrashContainerResponse> reply);

  // Puts in force what is now durable.
  void Refresh();

 private:
  ObjectPtr Latest() const;
  // `writes` share the commit that stores the faults.
  void Save(const FaultTable& faults, const std::vector<std::string>& targets,
            std::vector<Write> writes, Reply<FaultChange> reply);
  std::vector<RealNodeFault> RealNodesAmong(const std::vector<std::string>& targets,
                                            const FaultTable& before,
                                            const FaultTable& after) const;
  void Commit(std::vector<Write> writes, Store::Waiter done);

  const Clock& clock_;
  Store& store_;
  WritePath& writes_;
  FaultGate& gate_;
  ObjectPtr in_force_;
};

// The node that an agent's write is about, or "".
std::string NodeConcernedBy(const Write& write, const Store& store);

}  // namespace pinnace::api_server
