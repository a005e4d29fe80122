#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <absl/container/btree_map.h>
#include <absl/functional/function_ref.h>

#include "libs/base/executor.h"
#include "libs/client/client.h"
#include "libs/client/identity.h"
#include "libs/faults/faults.h"
#include "services/api-server/store/reading.h"
#include "services/api-server/store/store.h"

namespace pinnace::api_server {

// The faults in force, by target. Each fault is valid, and no target is a zone.
using FaultTable = absl::btree_map<std::string, v1::Fault>;

// Stands between the registry and its callers, and does to their calls what their faults say. Every
// message of a cluster passes through the api-server, so this one place reaches any process, on any
// machine and on virtual time, with no privileges.
//
// A node that shares its agent has no connection of its own. Its faults apply to the writes that
// are about that node, which looks the same to the rest of the cluster.
class FaultGate {
 public:
  using Results = std::vector<WriteResult>;
  // Commits a batch that the gate lets through.
  using Committer = std::function<void(const Identity&, WriteBatch, Reply<Results>)>;
  // Opens the real watch behind the gate, with the given handler.
  using WatchOpener = absl::FunctionRef<std::unique_ptr<WatchStream>(WatchHandler)>;

  // The gate reads `store` only to find the node that an agent's write is about.
  FaultGate(Executor& executor, const Store& store, Committer commit);
  ~FaultGate();

  const FaultTable& faults() const { return faults_; }
  // Replaces the faults. Ends the watches that are now cut off, and releases the writes of callers
  // that are no longer paused.
  void SetFaults(FaultTable faults);

  // Refuses a get, a list or a new watch if the caller is cut off.
  absl::Status CheckRead(const Identity& caller) const;
  // Commits, holds back or refuses the batch, and may delay or drop its reply.
  void Commit(const Identity& caller, WriteBatch batch, Reply<Results> reply);
  // Opens a watch whose batches a fault may delay, and which a fault may end.
  std::unique_ptr<WatchStream> Watch(const Identity& caller, WatchHandler handler,
                                     WatchOpener open);

 private:
  class Stream;
  struct HeldBatch {
    Identity caller;
    WriteBatch batch;
    Reply<Results> reply;
  };

  // Returns the fault that acts on the caller's calls, its own or the api-server's, or null.
  const v1::Fault* FaultOf(const Identity& caller) const;
  // Wraps `reply` so that it is delayed or dropped, as `fault` says.
  Reply<Results> WithFault(const v1::Fault& fault, Reply<Results> reply);
  void CommitForSharedAgent(const Identity& caller, WriteBatch batch, Reply<Results> reply);
  // Runs `task` after `delay`, unless the gate is destroyed first.
  void RunAfter(absl::Duration delay, Task task);
  uint64_t NewId() { return ++last_id_; }

  Executor& executor_;
  const Store& store_;
  const Committer commit_;
  FaultTable faults_;
  std::vector<HeldBatch> held_;  // The batches of paused callers, oldest first.
  uint64_t last_id_ = 0;
  std::map<uint64_t, Stream*> streams_;  // The open watches, by id. Each removes itself.
  std::map<uint64_t, Timer> timers_;     // The tasks of RunAfter() that have yet to run, by id.
};

}  // namespace pinnace::api_server
