#include "services/api-server/strategies/strategy.h"
#include "services/api-server/write/deletion.h"

namespace pinnace::api_server {
namespace {

// Events own nothing, so their deletion adds no finalizer, whatever the caller asks for.
class EventKindStrategy final : public KindStrategy {
  WritePlan PlanDelete(const WriteRequest& request,
                       const Write::Delete& /*options*/) const override {
    return PlanDeletion(*request.current, {.propagation = Propagation::kBackground},
                        DeletionTerms(), request.now);
  }
};

}  // namespace

const KindStrategy& EventStrategy() {
  static const EventKindStrategy strategy;
  return strategy;
}

}  // namespace pinnace::api_server
