#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "libs/base/executor.h"
#include "libs/catalog/catalog.h"
#include "services/api-server/admission/definition_names.h"
#include "services/api-server/store/store.h"
#include "services/api-server/write/own_writes.h"

namespace pinnace::api_server {

// Does for CustomResourceDefinitions what cannot be done within their own writes:
//
// - It deletes the objects of a deleted definition, and then takes kCleanupFinalizer away.
// - It has a definition whose names were taken try again when another of its group changes.
// - It removes left-overs that a new definition cannot serve. Objects outlive a definition whose
//   finalizer was forced off, and as in Kubernetes they return if it is made again. But if it then
//   has another kind or scope, they would hold names that no caller could see.
//
// The keeper reacts to changes at once. It also checks every ten seconds, which retries any write
// that has failed.
class DefinitionKeeper {
 public:
  // `catalog` has the durable definitions.
  DefinitionKeeper(Executor& executor, Store& store, const Catalog& catalog,
                   const DefinitionNames& names, StageOwnWrites stage)
      : executor_(executor),
        store_(store),
        catalog_(catalog),
        names_(names),
        stage_(std::move(stage)) {}

  // The store's listener forwards OnLoaded(), OnUnloaded() and OnChanges() to the keeper.
  void OnLoaded();
  void OnUnloaded() { next_check_.Cancel(); }
  void OnChanges(const std::vector<Change>& changes);

 private:
  void CheckAll();
  void OnDefinitionChanged(const Change& change);
  // Brings the names and conditions of these definitions up to date.
  void SettleAgain(const std::vector<std::string>& definitions);
  void RemoveUnfitLeftOvers(const Kind& defined);
  // Takes the next step for each definition in `emptying_`.
  void GoOnEmptying();
  // Deletes some of the objects after `last_deleted`, and moves that on.
  void DeleteSomeObjects(const Kind& kind, ObjectKey& last_deleted);
  void RemoveCleanupFinalizer(const std::string& definition);
  void Stage(std::vector<Write> writes);

  Executor& executor_;
  Store& store_;
  const Catalog& catalog_;
  const DefinitionNames& names_;
  const StageOwnWrites stage_;
  // The deleted definitions that still have kCleanupFinalizer, each with the key up to which its
  // objects have been deleted. Those may be waiting for finalizers of their own.
  std::map<std::string, ObjectKey> emptying_;
  Timer next_check_;
};

}  // namespace pinnace::api_server
