#include "tools/plan/pod_replacer.h"

#include <optional>
#include <utility>

#include "libs/views/pod_status.h"
#include "tools/inspect/pod_state.h"
#include "tools/plan/absent_owners.h"

namespace pinnace::plan {
namespace {

// Bounds the work when each new pod is removed at once.
constexpr absl::Duration kReplacementDelay = absl::Seconds(1);

}  // namespace

void PodReplacer::OnPodChanged(const Object& before, const Object* after) {
  const bool leaves = after == nullptr || after->terminating();
  if (!leaves || !HasAbsentController(before, objects_)) return;
  const absl::string_view kind = before.controller()->kind;
  const bool is_daemon = kind == kinds::kDaemonSet.name;
  // A DaemonSet's pod goes with its node, or because the node no longer suits it. Only one that is
  // preempted is still wanted there.
  if (is_daemon && inspect::DisruptionOf(before) != inspect::Disruption::kPreemption) return;
  const bool waits_until_gone = is_daemon || kind == kinds::kStatefulSet.name;
  const bool is_due =
      waits_until_gone ? after == nullptr : !before.terminating() && !HasEnded(before);
  std::optional<v1::Pod> replacement = is_due ? ReplacementFor(before) : std::nullopt;
  if (!replacement) return;
  admit_(*replacement);
  creations_.push_back(
      env_.executor.RunAfter(kReplacementDelay, [this, write = Write::ToCreate(*replacement)] {
        // A pod that is refused is missed when its workload is counted.
        client_.Commit({.writes = {write}, .return_objects = false}, [](const auto&) {});
      }));
}

}  // namespace pinnace::plan
