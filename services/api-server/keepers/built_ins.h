#pragma once

#include <utility>
#include <vector>

#include "libs/base/executor.h"
#include "libs/client/write.h"
#include "services/api-server/store/store.h"
#include "services/api-server/write/own_writes.h"

namespace pinnace::api_server {

// Creates the objects that every cluster has, and creates them again if they are deleted:
//
// - the four system namespaces;
// - a ServiceAccount "default" in each namespace;
// - the Service "kubernetes" in the namespace "default";
// - the two system PriorityClasses.
//
// The keeper reacts to changes at once. It also checks all of the objects every ten seconds, which
// retries any creation that has failed.
class BuiltInKeeper {
 public:
  BuiltInKeeper(Executor& executor, const Store& store, StageOwnWrites stage)
      : executor_(executor), store_(store), stage_(std::move(stage)) {}

  // The store's listener forwards OnLoaded(), OnUnloaded() and OnChanges() to the keeper.
  void OnLoaded() { CheckAll(); }
  void OnUnloaded() { next_check_.Cancel(); }
  void OnChanges(const std::vector<Change>& changes);

 private:
  void CheckAll();
  void Stage(std::vector<Write> writes);

  Executor& executor_;
  const Store& store_;
  const StageOwnWrites stage_;
  Timer next_check_;
};

}  // namespace pinnace::api_server
