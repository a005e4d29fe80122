#include "services/api-server/registry/registry_parts.h"

#include <functional>
#include <utility>

#include "services/api-server/store/object_gauges.h"

namespace pinnace::api_server {

Registry::Parts::Parts(Environment environment, Journal& journal, const RegistryOptions& options,
                       FaultGate::Committer commit)
    : env(environment),
      cluster{.node_grace = options.node_grace},
      store(env, options.catalog->built_in_kinds(), journal, *this),
      watches(env, *options.catalog, store, options.history_bytes),
      pager(env, *options.catalog, store),
      read_access(*options.catalog, store),
      pipeline(env, store, index, options),
      built_ins(env.executor, store, std::bind_front(&WritePipeline::StageOwn, &pipeline)),
      event_limit(store, options.kept_events),
      faults_enabled(options.enable_faults),
      fault_gate(env.executor, store, std::move(commit)),
      fault_control(env.clock, store, std::bind_front(&WritePipeline::StageOwn, &pipeline),
                    fault_gate),
      object_gauges(NewObjectGauges(env.metrics, store)) {}

void Registry::Parts::OnLoaded(const std::vector<Change>& recent) {
  cluster.id = store.cluster_id();
  watches.OnLoaded(cluster, recent);
  index = {};
  for (const Kind* kind : store.kinds()) {
    for (const auto& [key, object] : store.objects(*kind)) index.Apply(nullptr, object);
  }
  built_ins.OnLoaded();
  if (faults_enabled) fault_control.Refresh();
  UpdateReady();
}

void Registry::Parts::OnUnloaded(const absl::Status& why) {
  built_ins.OnUnloaded();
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
  watches.OnChanges(changes);
  pager.OnChanges(changes);
  built_ins.OnChanges(changes);
  if (store.loaded()) event_limit.Enforce();
  if (faults_enabled) fault_control.Refresh();
  UpdateReady();
}

void Registry::Parts::OnLatestChange(const ObjectPtr& before, const ObjectPtr& after) {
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
