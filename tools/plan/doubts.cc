#include "tools/plan/doubts.h"

#include <optional>
#include <utility>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "libs/object/kind_set.h"
#include "libs/views/pod_status.h"
#include "tools/inspect/explain/volume_doubts.h"
#include "tools/inspect/pod_state.h"
#include "tools/plan/absent_owners.h"

namespace pinnace::plan {
namespace {

// A pod with a lower ordinal that is not Ready holds up a StatefulSet, unless its policy is
// Parallel.
bool HasUnreadySibling(const Object& pod, const ObjectTable& pods) {
  const Owner& set = *pod.controller();
  for (auto each = pods.LowerBound(pod.ns(), set.name);
       each != pods.end() && each->first.ns == pod.ns() &&
       absl::StartsWith(each->first.name, set.name);
       ++each) {
    const Object& other = *each->second;
    const bool is_sibling = other.controller() != nullptr && other.controller()->uid == set.uid &&
                            other.name() != pod.name();
    if (is_sibling && !IsPodReady(other)) return true;
  }
  return false;
}

// Some operators own their pods, and do not name themselves the controller. Null for other pods.
const Owner* CustomOwnerOfUncontrolled(const Object& pod) {
  if (pod.controller() != nullptr) return nullptr;
  for (const Owner& owner : pod.owners()) {
    if (BuiltInKinds().FindByName(owner.api_version, owner.kind) == nullptr) return &owner;
  }
  return nullptr;
}

}  // namespace

void DoubtLog::OnChange(const ObjectPtr& before, const ObjectPtr& after,
                        const inspect::Dump& objects) {
  if (after != nullptr && &after->kind() == &kinds::kNamespace) admission_.ChangeNamespace(after);
  if (before == nullptr) return OnCreated(*after);
  if (&before->kind() != &kinds::kPod || before->terminating() || HasEnded(*before)) return;
  if (after == nullptr || after->terminating() || HasEnded(*after)) {
    OnLeaving(*before, objects);
  } else if (before->node_name() != after->node_name() && !dump_.is_pinnace) {
    Note(*after, inspect::VolumeDoubts(dump_, after->As<v1::Pod>()));
  }
}

void DoubtLog::OnCreated(const Object& object) {
  const Kind* kind = &object.kind();
  if (kind == &kinds::kEvent || kind == &kinds::kLease || dump_.is_pinnace) return;
  Note(object, quotas_.Charge(object));
  if (kind != &kinds::kPod) return;
  Note(object, admission_.Doubts(object));
  Note(object, inspect::VolumeDoubts(dump_, object.As<v1::Pod>()));
}

void DoubtLog::OnLeaving(const Object& pod, const inspect::Dump& objects) {
  quotas_.Refund(pod);
  if (const Owner* owner = CustomOwnerOfUncontrolled(pod)) {
    return Note(pod, {absl::StrCat("only its owner, the ", owner->kind, " ", owner->name,
                                   ", knows whether it would be replaced")});
  }
  if (!HasAbsentController(pod, objects)) return;
  const absl::string_view kind = pod.controller()->kind;
  if (!ReplacementFor(pod)) {
    Note(pod, {absl::StrCat("only its controller knows whether the pod ", pod.name(),
                            " would be run again",
                            kind == kinds::kJob.name ? "; add jobs to the dump" : "")});
  } else if (kind == kinds::kStatefulSet.name && HasUnreadySibling(pod, dump_.Of(kinds::kPod))) {
    Note(pod, {"it may replace no pod while another is not Ready; add statefulsets to the dump"});
  }
}

void DoubtLog::NoteUnexpectedPlacements(const inspect::Dump& objects) {
  if (dump_.is_pinnace) return;
  std::set<absl::string_view> gaining_room;  // Nodes.
  for (const auto& [key, pod] : dump_.Of(kinds::kPod)) {
    if (pod->terminating()) gaining_room.insert(pod->node_name());
  }
  for (const auto& [key, pod] : dump_.Of(kinds::kPod)) {
    if (!pod->node_name().empty()) continue;
    const ObjectPtr& now = objects.Of(kinds::kPod).Find(key);
    if (now == nullptr || now->node_name().empty() || gaining_room.contains(now->node_name())) {
      continue;
    }
    if (const std::optional<std::string> why = inspect::WhyUnschedulable(*pod)) {
      Note(*pod, {absl::StrCat("the copy finds a node for the pod ", key.name,
                               ", and the cluster found none: ", *why)});
    }
  }
}

void DoubtLog::Note(const Object& object, const std::vector<std::string>& reasons) {
  if (reasons.empty()) return;
  const inspect::WorkloadName workload = &object.kind() == &kinds::kPod
                                             ? inspect::WorkloadName::OfPod(object)
                                             : inspect::WorkloadName::Of(object);
  for (const std::string& reason : reasons) doubts_.insert({workload, reason});
}

std::set<Doubt> DoubtLog::Take() { return std::exchange(doubts_, {}); }

}  // namespace pinnace::plan
