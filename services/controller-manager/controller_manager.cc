#include "services/controller-manager/controller_manager.h"

#include <functional>

#include "libs/client/informer.h"
#include "libs/client/trimmed_client.h"
#include "libs/client/writer.h"
#include "libs/object/well_known.h"
#include "services/controller-manager/budgets/budget_controller.h"
#include "services/controller-manager/budgets/stale_disruptions.h"
#include "services/controller-manager/claims/claim_controller.h"
#include "services/controller-manager/cleanup/event_sweeper.h"
#include "services/controller-manager/cleanup/garbage_collector.h"
#include "services/controller-manager/cleanup/namespace_controller.h"
#include "services/controller-manager/cleanup/pod_collector.h"
#include "services/controller-manager/endpoints/slice_controller.h"
#include "services/controller-manager/jobs/finalizer_sweeper.h"
#include "services/controller-manager/nodes/node_controller.h"
#include "services/controller-manager/nodes/taint_evictor.h"
#include "services/controller-manager/replicas/replica_controller.h"
#include "services/controller-manager/shared/cache_view.h"
#include "services/controller-manager/shared/cluster_index.h"
#include "services/controller-manager/shared/context.h"
#include "services/controller-manager/shared/known_kinds.h"
#include "services/controller-manager/shared/trimming.h"
#include "services/controller-manager/workloads.h"

namespace pinnace::controller_manager {

// Handlers run in the order of these members, so every controller finds the index up to date.
struct ControllerManager::Parts {
  Parts(Environment env, Client& client, const Options& options)
      : trimmed_client(client, TrimForCache),
        informer(env, trimmed_client),
        writer(env, client, informer,
               LeaseOptions{.name = kControllerManagerName, .elect = options.elect}),
        cache(known_kinds, std::bind_front(&Informer::cache, &informer)),
        index(informer),
        context{env, client, informer, known_kinds, writer, cache, index},
        nodes(context, options.node_startup_grace) {
    informer.OnChange(kinds::kCustomResourceDefinition,
                      std::bind_front(&KnownKinds::Update, &known_kinds));
  }

  TrimmedClient trimmed_client;
  Informer informer;
  Writer writer;
  KnownKinds known_kinds;
  CacheView cache;
  ClusterIndex index;
  ControllerContext context;

  ReplicaController replication_controllers{context, kinds::kReplicationController};
  ReplicaController replica_sets{context, kinds::kReplicaSet};
  Workloads workloads{context};
  JobFinalizerSweeper job_finalizers{context};
  BudgetController budgets{context};
  StaleDisruptionSweeper stale_disruptions{context};
  ClaimController claims{context};
  NodeController nodes;
  TaintEvictor taint_evictor{context};
  SliceController endpoint_slices{context};
  GarbageCollector garbage_collector{context};
  PodCollector pod_collector{context};
  EventSweeper event_sweeper{context};
  NamespaceController namespaces{context, event_sweeper};
};

ControllerManager::ControllerManager(Environment env, Client& client, const Options& options)
    : parts_(std::make_unique<Parts>(env, client, options)) {
  parts_->informer.Start();
}

ControllerManager::~ControllerManager() = default;

bool ControllerManager::ready() const { return parts_->writer.ready(); }

}  // namespace pinnace::controller_manager
