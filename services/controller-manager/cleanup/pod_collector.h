#pragma once

#include <string>

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_set.h>

#include "libs/client/work_queue.h"
#include "services/controller-manager/cleanup/pod_collection.h"
#include "services/controller-manager/shared/context.h"

namespace pinnace::controller_manager {

// Removes the pods that no agent will ever see off, after marking them Failed:
//  - those bound to a node that has not existed for four fifths of the node grace;
//  - those being deleted that have no node, or whose node is not ready and tainted out-of-service;
//  - ended pods beyond the newest 12,500.
class PodCollector {
 public:
  explicit PodCollector(ControllerContext context);

 private:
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
  // Starts the missing node's quarantine if need be, and says whether it is over.
  bool ServeQuarantine(const std::string& node);

  const ControllerContext context_;
  WorkQueue queue_;
  absl::btree_map<std::string, Quarantine> missing_nodes_;
  absl::flat_hash_set<std::string> out_of_service_;
  EndedPods ended_;
  absl::flat_hash_set<ObjectKey> surplus_;
};

}  // namespace pinnace::controller_manager
