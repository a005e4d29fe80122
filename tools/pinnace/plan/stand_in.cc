#include "tools/pinnace/plan/stand_in.h"

#include <optional>
#include <utility>

#include "libs/api/pod_phase.h"
#include "tools/pinnace/plan/absent_owners.h"

namespace pinnace::plan {
namespace {

// Bounds the work when each new pod is removed at once.
constexpr absl::Duration kReplacementDelay = absl::Seconds(1);

}  // namespace

void StandIn::OnPodChanged(const Object& before, const Object* after) {
  const bool leaves = after == nullptr || after->terminating();
  if (!leaves || !HasAbsentController(before, objects_)) return;
  const absl::string_view kind = before.controller()->kind;
  // A DaemonSet's pod belongs to its node, and goes with it.
  if (kind == kinds::kDaemonSet.name) return;
  const bool is_due = kind == kinds::kStatefulSet.name ? after == nullptr
                                                       : !before.terminating() && !HasEnded(before);
  std::optional<v1::Pod> successor = is_due ? SuccessorOf(before) : std::nullopt;
  if (!successor) return;
  admit_(*successor);
  creations_.push_back(
      env_.executor.RunAfter(kReplacementDelay, [this, write = Write::ToCreate(*successor)] {
        // A pod that is refused is missed when its workload is counted.
        client_.Commit({.writes = {write}, .return_objects = false}, [](const auto&) {});
      }));
}

}  // namespace pinnace::plan
