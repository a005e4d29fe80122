#include "services/api-server/admission/full_disk.h"

#include <variant>

namespace pinnace::api_server {
namespace {

// How much an object may grow on a full disk. It is ample for a deletion's timestamp, conditions
// and final status.
constexpr size_t kMaxGrowthWhenFull = size_t{64} << 10;

}  // namespace

bool MayUseLastRoom(Identity::Role caller, const Write& write, const ObjectPtr& current,
                    const WritePlan& plan) {
  if (current == nullptr) return false;
  if (plan.step != WritePlan::Step::kStore) return true;
  if (plan.bytes.size() > current->bytes().size() + kMaxGrowthWhenFull) return false;

  const bool begins_deletion = std::holds_alternative<Write::Delete>(write.action) ||
                               std::holds_alternative<Write::Evict>(write.action);
  if (begins_deletion || current->terminating()) return true;
  // To finish a deletion, the controller-manager takes its Lease, orphans dependents, and counts a
  // Job's pods before it removes their finalizers.
  return caller == Identity::Role::kControllerManager && write.kind != &kinds::kNode;
}

}  // namespace pinnace::api_server
