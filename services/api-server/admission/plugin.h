#pragma once

#include <absl/status/status.h>

#include "libs/object/kind.h"
#include "services/api-server/write/draft.h"
#include "services/api-server/write/plan.h"
#include "services/api-server/write/request.h"

namespace pinnace::api_server {

// Checks or changes writes depending on the rest of the cluster, as an admission plugin does in
// Kubernetes. A plugin overrides the hooks that it needs. registry/write_pipeline.h shows when each
// is called.
//
//   class NoHostNetwork final : public AdmissionPlugin {
//     bool Handles(const Kind& kind, Operation operation) const override {
//       return &kind == &kinds::kPod && operation == Operation::kCreate;
//     }
//     absl::Status Validate(const WriteRequest& request, const Draft& draft) const override {
//       if (!draft.ObjectAs<v1::Pod>().spec().host_network()) return absl::OkStatus();
//       return ForbiddenError(request.kind, request.key.name, "hostNetwork is not allowed");
//     }
//   };
//
// A hook never waits, and the first error refuses the write. A plugin keeps no state of its own,
// since the write may be a dry run or may still fail: what it must count goes in the WriteIndex.
//
// Mutate() and Validate() are called only if the write has a decoded object, so not for a delete, a
// bind, an eviction or a heartbeat.
class AdmissionPlugin {
 public:
  virtual ~AdmissionPlugin() = default;

  // Whether the hooks are to be called for this operation on `kind`. Handles() is called once for
  // each kind and operation.
  virtual bool Handles(const Kind& kind, Operation operation) const = 0;

  // Refuses a write for what the request alone shows, before the server names or changes anything.
  virtual absl::Status Precheck(const WriteRequest& /*request*/, Operation /*operation*/) const {
    return absl::OkStatus();
  }

  // Changes `draft.object`, which has its defaults. The kind's rules then prepare and validate it.
  virtual absl::Status Mutate(const WriteRequest& /*request*/, Draft& /*draft*/) const {
    return absl::OkStatus();
  }

  // Refuses or warns of the final object, which the kind's rules have found valid.
  virtual absl::Status Validate(const WriteRequest& /*request*/, const Draft& /*draft*/) const {
    return absl::OkStatus();
  }

  // Refuses or changes the plan just before it is staged, such as by charging another object.
  virtual absl::Status Settle(const WriteRequest& /*request*/, WritePlan& /*plan*/) const {
    return absl::OkStatus();
  }
};

}  // namespace pinnace::api_server
