#pragma once

#include <cstdint>
#include <optional>

#include "services/api-server/registry/write_context.h"

namespace pinnace::api_server {

// Where the registry treats one kind unlike the rest. KindRules holds what follows from an object
// alone; this holds what depends on the cluster or concerns deletion. Most kinds use it as it is.
class KindPolicy {
 public:
  virtual ~KindPolicy() = default;

  // Admission: after defaults, and before the kind's rules prepare and validate the object.
  virtual absl::Status AdmitCreate(const WriteContext& /*context*/, Message& /*object*/) const {
    return absl::OkStatus();
  }
  virtual absl::Status AdmitUpdate(const WriteContext& /*context*/, Message& /*object*/,
                                   const Message& /*old*/) const {
    return absl::OkStatus();
  }
  virtual void AdmitStatus(Message& /*object*/, const Message& /*old*/) const {}

  virtual absl::StatusOr<WritePlan> PlanDelete(const Object& object, const Write::Delete& options,
                                               absl::Time now) const;
  // Whether something besides metadata.finalizers keeps a terminating object from going.
  virtual bool HoldsBack(const Message& /*object*/) const { return false; }
};

const KindPolicy& PolicyOf(const Kind& kind);

}  // namespace pinnace::api_server
