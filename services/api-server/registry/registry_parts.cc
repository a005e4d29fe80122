#include "services/api-server/registry/registry_parts.h"

#include <functional>
#include <utility>

#include "services/api-server/store/object_gauges.h"

namespace pinnace::api_server {

Registry::Parts::Parts(Environment environment, Journal& journal, const RegistryOptions& options,
                       FaultGate::Committer commit)
    : env(environment),
      cluster{.node_grace = options.node_grace},
      catalogs(*options.catalog),
      store(env, journal, *this),
      watches(env, catalogs.durable(), store, options.history_bytes),
      pager(env, catalogs.durable(), store),
      read_access(catalogs.durable(), store),
      worker(env.executor, options.post_to_worker),
      converter(worker, options.hooks, env.random),
      pipeline(env, store, catalogs.latest(), index, options),
      batches(env.clock, store, pipeline, worker, converter),
      built_ins(env.executor, store, std::bind_front(&WritePipeline::StageOwn, &pipeline)),
      definitions(env.executor, store, catalogs.durable(), index.definition_names,
                  std::bind_front(&WritePipeline::StageOwn, &pipeline)),
      event_limit(store, options.kept_events),
      faults_enabled(options.enable_faults),
      fault_gate(env.executor, store, std::move(commit)),
      fault_control(env.clock, store, std::bind_front(&WritePipeline::StageOwn, &pipeline),
                    fault_gate),
      object_gauges(NewObjectGauges(env.metrics, store)) {}

void Registry::Parts::OnLoaded(const std::vector<Change>& recent) {
  cluster.id = store.cluster_id();
  catalogs.OnLoaded(store);
  watches.OnLoaded(cluster, recent);
  index = {};
  for (const auto& [kind, table] : store.tables()) {
    for (const auto& [key, object] : table) index.Apply(nullptr, object);
  }
  built_ins.OnLoaded();
  definitions.OnLoaded();
  if (faults_enabled) fault_control.Refresh();
  UpdateReady();
}

void Registry::Parts::OnUnloaded(const absl::Status& why) {
  built_ins.OnUnloaded();
  definitions.OnUnloaded();
  watches.EndAll(why);
  pager.Clear();
  UpdateReady();
}

void Registry::Parts::OnMaybeStale(const absl::Status& why) {
  // No node can be heard now. The end of its watch tells the controller-manager not to count this
  // time as the nodes' silence.
  watches.EndAll(why);
}

void Registry::Parts::OnChanges(const std::vector<Change>& changes) {
  catalogs.OnChanges(changes);
  watches.OnChanges(changes);
  pager.OnChanges(changes);
  built_ins.OnChanges(changes);
  definitions.OnChanges(changes);
  if (store.loaded()) event_limit.Enforce();
  if (faults_enabled) fault_control.Refresh();
  UpdateReady();
}

void Registry::Parts::OnLatestChange(const ObjectPtr& before, const ObjectPtr& after) {
  catalogs.OnLatestChange(before, after);
  index.Apply(before, after);
}

void Registry::Parts::UpdateReady() {
  // A new cluster is not served until its id and its namespaces are durable.
  const bool is_ready = store.loaded() && store.revision() > 0;
  if (ready == is_ready) return;
  ready = is_ready;
  for (Task& handler : ready_handlers) handler();
}

}  // namespace pinnace::api_server
