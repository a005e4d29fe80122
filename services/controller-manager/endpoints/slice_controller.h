#pragma once

#include <optional>

#include <absl/container/flat_hash_map.h>

#include "libs/client/event_recorder.h"
#include "libs/client/work_queue.h"
#include "services/controller-manager/endpoints/selected_pods.h"
#include "services/controller-manager/shared/context.h"
#include "services/controller-manager/shared/selector_index.h"

namespace pinnace::controller_manager {

// Keeps the EndpointSlices of each Service that has a selector in step with its pods, as
// slice_plan.h decides. The garbage collector removes them when the Service goes.
class SliceController {
 public:
  explicit SliceController(ControllerContext context);

 private:
  // A Service that selects pods.
  struct TrackedService {
    Selector selector;
    size_t pod_count = 0;              // How many pods the Service selected at its last sync.
    std::optional<Timer> batch_timer;  // Present while changes are batched for the next sync.
  };

  void OnServiceChanged(const ObjectPtr& before, const ObjectPtr& after);
  void OnPodChanged(const ObjectPtr& before, const ObjectPtr& after);
  void OnNodeChanged(const ObjectPtr& before, const ObjectPtr& after);
  void OnSliceChanged(const ObjectPtr& before, const ObjectPtr& after);
  void EnqueueServicesOf(const Object& pod);
  // Queues a sync of the Service: at once if it is small, and after a delay if it is large.
  void Enqueue(const ObjectKey& key);
  Step Reconcile(const ObjectKey& key);

  ControllerContext context_;
  EventRecorder events_;
  WorkQueue queue_;
  absl::flat_hash_map<ObjectKey, TrackedService> services_;
  SelectorIndex selectors_;
  SelectedPods selected_pods_;
  ObjectGroups slices_;  // The slices that this controller manages, by their Service's key.
};

}  // namespace pinnace::controller_manager
