#include "libs/views/leases.h"

#include "libs/object/kind.h"
#include "libs/object/times.h"
#include "libs/object/wire.h"
#include "pinnace/v1/lease.pb.h"

namespace pinnace {

std::string WithRenewTime(absl::string_view lease, absl::Time time) {
  return wire::Set(lease, {kSpecField, v1::LeaseSpec::kRenewTimeFieldNumber},
                   ToMicroTimestamp(time).SerializeAsString());
}

}  // namespace pinnace
