#pragma once

#include <string>

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_set.h>

#include "libs/client/work_queue.h"
#include "services/controller-manager/cleanup/pod_collection.h"
#include "services/controller-manager/shared/context.h"

namespace pinnace::controller_manager {

// Removes the pods that no node's agent will ever remove, after marking them Failed:
//  - pods that are bound to a node that has been missing for four fifths of the node grace;
//  - pods that are being deleted, and have no node or one that is out of service;
//  - ended pods beyond the newest 12,500.
class PodCollector {
 public:
  explicit PodCollector(ControllerContext context);

 private:
  // The wait for a missing node to register again.
  struct Quarantine {
    bool over = false;
    Timer timer;
  };

  void OnNodeChanged(const ObjectPtr& before, const ObjectPtr& after);
  void OnPodChanged(const ObjectPtr& before, const ObjectPtr& after);
  void TrackEnded(const ObjectPtr& before, const ObjectPtr& after);
  void EnqueuePodsOn(absl::string_view node);
  bool NodeExists(absl::string_view node) const;
  Step Reconcile(const ObjectKey& key);
  // Starts the missing node's quarantine if it has not started, and returns whether it is over.
  bool CheckQuarantine(const std::string& node);

  const ControllerContext context_;
  WorkQueue queue_;
  absl::btree_map<std::string, Quarantine> missing_nodes_;
  absl::flat_hash_set<std::string> out_of_service_nodes_;
  EndedPods ended_;
  absl::flat_hash_set<ObjectKey> surplus_;  // The pods that `ended_` has pushed out.
};

}  // namespace pinnace::controller_manager
