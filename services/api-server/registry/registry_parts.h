#pragma once

#include <atomic>
#include <vector>

#include "libs/base/environment.h"
#include "libs/base/lifetime.h"
#include "libs/client/client.h"
#include "services/api-server/admission/write_index.h"
#include "services/api-server/auth/read_access.h"
#include "services/api-server/conversion/converter.h"
#include "services/api-server/faults/fault_control.h"
#include "services/api-server/faults/fault_gate.h"
#include "services/api-server/keepers/built_ins.h"
#include "services/api-server/keepers/catalogs.h"
#include "services/api-server/keepers/definition_keeper.h"
#include "services/api-server/keepers/event_limit.h"
#include "services/api-server/registry/batch_runner.h"
#include "services/api-server/registry/registry.h"
#include "services/api-server/registry/write_pipeline.h"
#include "services/api-server/store/pager.h"
#include "services/api-server/store/store.h"
#include "services/api-server/store/watch_hub.h"

namespace pinnace::api_server {

// The parts of a Registry, wired together. As the store's listener, it passes each of the store's
// events on to the parts that follow them. Only registry.cc needs this header.
struct Registry::Parts final : Store::Listener {
  Parts(Environment environment, Journal& journal, const RegistryOptions& options,
        FaultGate::Committer commit);

  void OnLoaded(const std::vector<Change>& recent) override;
  void OnUnloaded(const absl::Status& why) override;
  void OnMaybeStale(const absl::Status& why) override;
  void OnChanges(const std::vector<Change>& changes) override;
  void OnLatestChange(const ObjectPtr& before, const ObjectPtr& after) override;

  // Sets `ready`, and calls the `ready_handlers` if it has changed.
  void UpdateReady();

  Environment env;
  ClusterInfo cluster;
  Catalogs catalogs;
  Store store;
  WatchHub watches;
  Pager pager;
  ReadAccess read_access;
  WriteIndex index;
  Worker worker;
  Converter converter;
  WritePipeline pipeline;
  BatchRunner batches;
  BuiltInKeeper built_ins;
  DefinitionKeeper definitions;
  EventLimit event_limit;
  const bool faults_enabled;
  FaultGate fault_gate;
  FaultControl fault_control;
  std::atomic<bool> ready = false;  // Only the core sets it.
  std::vector<Task> ready_handlers;
  const std::vector<Handle> object_gauges;
  Lifetime lifetime;
};

}  // namespace pinnace::api_server
