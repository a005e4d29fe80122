#pragma once

#include <functional>
#include <map>
#include <memory>

#include <absl/container/btree_map.h>
#include <absl/functional/function_ref.h>

#include "libs/client/client.h"
#include "libs/client/identity.h"
#include "libs/faults/faults.h"
#include "services/api-server/store/reading.h"

namespace pinnace::api_server {

// The faults in force, by target. Each is valid, and none is of a zone.
using FaultTable = absl::btree_map<std::string, v1::Fault>;

// Stands between the registry and its callers, and does to their calls what their faults say. Every
// message of a cluster passes through the api-server, so this one place reaches any process, on any
// machine and on virtual time, with no privileges.
//
// A node that shares its agent has no connection of its own. Its faults touch the writes that are
// about it, which to the rest of the cluster comes to the same.
class FaultGate {
 public:
  using Results = std::vector<WriteResult>;
  using Committer = std::function<void(const Identity&, const WriteBatch&, Reply<Results>)>;
  // The node that an agent's write is about, or "".
  using NodeFinder = std::function<std::string(const Write&)>;

  FaultGate(Executor& executor, Committer commit, NodeFinder node_of);
  ~FaultGate();

  const FaultTable& faults() const { return faults_; }
  // Ends the watches that are now cut off, and lets the writes go that are no longer held.
  void SetFaults(FaultTable faults);

  // For a get, a list or a new watch.
  absl::Status CheckRead(const Identity& caller) const;
  void Commit(const Identity& caller, WriteBatch batch, Reply<Results> reply);
  std::unique_ptr<WatchStream> Watch(
      const Identity& caller, WatchHandler handler,
      absl::FunctionRef<std::unique_ptr<WatchStream>(WatchHandler)> open);

 private:
  class Stream;
  struct Held {
    Identity caller;
    WriteBatch batch;
    Reply<Results> reply;
  };

  const v1::Fault* FaultOf(const Identity& caller) const;
  void CommitForSharedAgent(const Identity& caller, WriteBatch batch, Reply<Results> reply);
  void After(absl::Duration delay, Task task);

  Executor& executor_;
  const Committer commit_;
  const NodeFinder node_of_;
  FaultTable faults_;
  std::vector<Held> held_;
  uint64_t last_id_ = 0;
  std::map<uint64_t, Stream*> streams_;
  std::map<uint64_t, Timer> timers_;
};

}  // namespace pinnace::api_server
