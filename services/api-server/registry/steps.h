#pragma once

#include <absl/status/status.h>

#include "services/api-server/admission/chain.h"
#include "services/api-server/strategies/strategy.h"
#include "services/api-server/write/draft.h"
#include "services/api-server/write/request.h"

// The steps of the write pipeline that work on a Draft. write_pipeline.h explains their order.
namespace pinnace::api_server {

// All that the pipeline knows of one kind, besides the request's KindVersion.
struct KindHooks {
  const KindStrategy* strategy = nullptr;
  AdmissionChain admission;
};

// Fills in an empty draft with the object that the caller asks for, complete with its defaults and
// the server's metadata. For a write that needs no decoded object, fills in the plan instead.
absl::Status Build(const WriteRequest& request, const KindHooks& hooks, Draft& draft);

// Makes the server's own changes to the draft's object, and encodes the result into the plan.
absl::Status Mutate(const WriteRequest& request, const KindHooks& hooks, Draft& draft);

// These two refuse a draft whose object may not be stored. ValidateByRules() reads nothing of the
// cluster, so any thread may call it.
absl::Status ValidateByRules(const WriteRequest& request, const Draft& draft);
absl::Status ValidateInCluster(const WriteRequest& request, const KindHooks& hooks,
                               const Draft& draft);

// Begins the settle step, by deciding what storing a valid object does: it may be a removal, or no
// change at all. It may overwrite metadata of the draft's object, so later steps must rely on the
// plan.
void FinishPlan(const WriteRequest& request, const KindHooks& hooks, Draft& draft);

}  // namespace pinnace::api_server
