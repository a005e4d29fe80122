#include "services/controller-manager/shared/pod_view.h"

#include <optional>
#include <utility>

#include <absl/strings/numbers.h>

#include "libs/object/conditions.h"
#include "libs/object/well_known.h"
#include "libs/views/pod_status.h"
#include "libs/views/workloads.h"

namespace pinnace::controller_manager {
namespace {

int32_t DeletionCost(const Object& pod) {
  const absl::string_view text = pod.Annotation(kDeletionCostAnnotation).value_or("");
  int32_t cost = 0;
  if (!absl::SimpleAtoi(text, &cost)) return 0;
  return cost;
}

}  // namespace

PodView PodView::Of(ObjectPtr pod) {
  PodView view{.pod = std::move(pod)};
  const absl::string_view phase = PhaseOf(*view.pod);
  if (phase == kRunning) view.phase = Phase::kRunning;
  if (phase == kUnknown) view.phase = Phase::kUnknown;

  const std::optional<int64_t> ready_since = ReadySinceOf(*view.pod);
  view.ready = ready_since.has_value();
  view.ready_since = ready_since.value_or(0);
  view.deletion_cost = DeletionCost(*view.pod);
  view.eviction_pending = view.pod->Annotation(kEvictionAskedAnnotation).has_value();
  const MostRestarts restarts = MostRestartsOf(*view.pod);
  view.restarts = restarts.of_container;
  view.sidecar_restarts = restarts.of_sidecar;
  return view;
}

}  // namespace pinnace::controller_manager
