#pragma once

#include <functional>
#include <memory>

#include <absl/functional/function_ref.h>

#include "libs/client/write.h"
#include "libs/faults/faults.h"
#include "pinnace/v1/scheduler.pb.h"

namespace pinnace::drill {

// A cluster made for one drill, and removed with this object. Time passes, and the observer is
// called, only inside its calls.
class TargetCluster {
 public:
  using Observer = std::function<void(const ObjectPtr& before, const ObjectPtr& after)>;
  using Results = std::vector<WriteResult>;

  virtual ~TargetCluster() = default;

  // The observer is told of what exists, and then of each change, for at least the kinds of a
  // WorkloadIndex. It is also told of the changes of Leases.
  virtual void Observe(Observer observer) = 0;
  // Whether what it has been told so far shows the cluster at some one moment.
  virtual bool is_coherent() const = 0;

  // False if its nodes are simulated.
  virtual bool runs_containers() const { return false; }

  virtual absl::Time Now() const = 0;
  // False if `limit` passed first. Fails only when the user interrupts.
  virtual absl::StatusOr<bool> RunUntil(absl::FunctionRef<bool()> done, absl::Duration limit) = 0;

  // When it returns, the observer has been told of the writes.
  virtual absl::StatusOr<Results> Commit(WriteBatch batch) = 0;
  virtual absl::StatusOr<v1::ExplainResponse> Explain(const ObjectKey& pod) = 0;

  // The faults are of one type, and begin together. A process is really killed or frozen where the
  // cluster can do that; the rest goes through the Faults service.
  virtual absl::Status Inject(const std::vector<v1::Fault>& faults) = 0;
  // After the api-server's, this waits until it serves again.
  virtual absl::Status Heal(const v1::Fault& fault) = 0;
};

// The process that a target is, if it has one of its own.
inline std::string ProcessOf(const v1::Fault& fault) {
  return NodeOfTarget(fault.target()).value_or(fault.target());
}

}  // namespace pinnace::drill
