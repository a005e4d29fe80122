#pragma once

#include <functional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "libs/faults/faults.h"
#include "pinnace/v1/scheduler.pb.h"
#include "tools/inspect/cluster_driver.h"

namespace pinnace::drill {

// The cluster that one run of a drill acts on. It is made for that run, and removed with this
// object. Time passes, and the observer is called, only inside this object's calls.
class TargetCluster : public inspect::ClusterDriver {
 public:
  using Observer = std::function<void(const ObjectPtr& before, const ObjectPtr& after)>;

  // Tells the observer of the objects that exist and then of each change, for at least the kinds of
  // a WorkloadIndex. The observer is also told of the changes of Leases, definitions and custom
  // objects, of which a new cluster has none that matter.
  virtual void Observe(Observer observer) = 0;
  // Whether what the observer has been told so far shows the cluster at a single moment.
  virtual bool is_coherent() const = 0;

  // Whether the nodes run real containers. Otherwise they are simulated.
  virtual bool runs_containers() const { return false; }

  // Asks the scheduler about the pod.
  virtual absl::StatusOr<v1::ExplainResponse> Explain(const ObjectKey& pod) = 0;

  // Begins the faults together. The faults must all be of one type. A process is really killed or
  // frozen where that is possible, and any other fault goes through the Faults service.
  virtual absl::Status Inject(const std::vector<v1::Fault>& faults) = 0;
  // Ends the fault. If the api-server was stopped or paused, this waits until it serves again.
  virtual absl::Status Heal(const v1::Fault& fault) = 0;
};

// Returns the name of the process that the fault strikes, supposing that its target has a process
// of its own. An agent is named after its node.
inline std::string ProcessOf(const v1::Fault& fault) {
  return NodeOfTarget(fault.target()).value_or(fault.target());
}

}  // namespace pinnace::drill
