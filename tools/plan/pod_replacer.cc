#include "tools/plan/pod_replacer.h"

#include <optional>
#include <utility>

#include "libs/views/pod_status.h"
#include "tools/inspect/pod_state.h"
#include "tools/plan/absent_owners.h"

namespace pinnace::plan {
namespace {

// The wait before a pod is replaced. It bounds the work if each new pod is removed at once.
constexpr absl::Duration kReplacementDelay = absl::Seconds(1);

}  // namespace

void PodReplacer::OnPodChanged(const Object& before, const Object* after) {
  const bool leaves = after == nullptr || after->terminating();
  if (!leaves || !HasAbsentController(before, objects_)) return;
  const absl::string_view kind = before.controller()->kind;
  const bool is_daemon = kind == kinds::kDaemonSet.name;
  // A DaemonSet's pod goes with its node, or because the node no longer suits it. Only a preempted
  // pod is still wanted there.
  if (is_daemon && inspect::DisruptionOf(before) != inspect::Disruption::kPreemption) return;
  const bool waits_until_gone = is_daemon || kind == kinds::kStatefulSet.name;
  const bool is_due = waits_until_gone ? after == nullptr : IsPodActive(before);
  if (!is_due) return;
  std::optional<v1::Pod> replacement = ReplacementFor(before);
  if (!replacement) return;
  admit_(*replacement);
  creations_.push_back(
      env_.executor.RunAfter(kReplacementDelay, [this, write = Write::ToCreate(*replacement)] {
        // A refusal needs no handling: it shows later, as a pod that the workload lacks.
        client_.Commit({.writes = {write}, .return_objects = false}, [](const auto&) {});
      }));
}

}  // namespace pinnace::plan
