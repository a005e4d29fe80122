#include "services/api-server/strategies/strategy.h"
#include "services/api-server/write/deletion.h"

namespace pinnace::api_server {
namespace {

// A deleted ReplicationController leaves its pods behind, unless the caller says otherwise.
class ReplicationControllerKindStrategy final : public KindStrategy {
  WritePlan PlanDelete(const WriteRequest& request, const Write::Delete& options) const override {
    return PlanDeletion(*request.current, options, {.default_propagation = Propagation::kOrphan},
                        request.now);
  }
};

}  // namespace

const KindStrategy& ReplicationControllerStrategy() {
  static const ReplicationControllerKindStrategy strategy;
  return strategy;
}

}  // namespace pinnace::api_server
