#include "tools/plan/doubts.h"

#include <optional>
#include <utility>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "libs/object/kind_set.h"
#include "libs/views/pod_status.h"
#include "pinnace/v1/meta.pb.h"
#include "tools/inspect/explain/volume_doubts.h"
#include "tools/inspect/pod_state.h"
#include "tools/plan/absent_owners.h"

namespace pinnace::plan {
namespace {

// Whether another pod of the same StatefulSet is not Ready. Such a pod holds up the StatefulSet if
// it has a lower ordinal, unless the policy is Parallel.
bool HasUnreadySibling(const Object& pod, const ObjectTable& pods) {
  const Owner& set = *pod.controller();
  for (auto entry = pods.LowerBound(pod.ns(), set.name); entry != pods.end(); ++entry) {
    const Object& other = *entry->second;
    if (other.ns() != pod.ns() || !absl::StartsWith(other.name(), set.name)) break;
    const bool is_sibling = other.controller() != nullptr && other.controller()->uid == set.uid &&
                            other.name() != pod.name();
    if (is_sibling && !IsPodReady(other)) return true;
  }
  return false;
}

// Returns the custom resource that owns a pod which has no controller, or null. Some operators own
// their pods without naming themselves the controller.
const Owner* CustomOwnerOfUncontrolled(const Object& pod) {
  if (pod.controller() != nullptr) return nullptr;
  for (const Owner& owner : pod.owners()) {
    if (BuiltInKinds().FindByName(owner.api_version, owner.kind) == nullptr) return &owner;
  }
  return nullptr;
}

// Whether a change to a custom object is one that its operator is likely to act on.
bool ConcernsOperator(const ObjectPtr& before, const ObjectPtr& after) {
  if (before == nullptr || after == nullptr) return true;
  if (before->terminating() != after->terminating()) return true;
  const auto old_metadata = Object::Parsed<v1::ObjectMeta>(before->metadata_bytes());
  const auto metadata = Object::Parsed<v1::ObjectMeta>(after->metadata_bytes());
  return before->spec_bytes() != after->spec_bytes() || before->labels() != after->labels() ||
         Labels(old_metadata.annotations()) != Labels(metadata.annotations());
}

}  // namespace

void DoubtLog::OnChange(const ObjectPtr& before, const ObjectPtr& after,
                        const inspect::Dump& objects) {
  if (after != nullptr && &after->kind() == &kinds::kNamespace) admission_.ChangeNamespace(after);
  const Object& changed = after != nullptr ? *after : *before;
  if (changed.kind().custom() && ConcernsOperator(before, after)) {
    Note(changed, {"only its operator knows what this change leads to, and no operator runs in the "
                   "copy"});
  }
  if (before == nullptr) {
    OnCreated(*after);
    return;
  }
  if (&before->kind() != &kinds::kPod || !IsPodActive(*before)) return;
  if (after == nullptr || !IsPodActive(*after)) {
    OnPodInactive(*before, objects);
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

void DoubtLog::OnPodInactive(const Object& pod, const inspect::Dump& objects) {
  quotas_.Refund(pod);
  if (const Owner* owner = CustomOwnerOfUncontrolled(pod)) {
    Note(pod, {absl::StrCat("only its owner, the ", owner->kind, " ", owner->name,
                            ", knows whether it would be replaced")});
    return;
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
  // The cluster's scheduler may also place a pod on a node once a terminating pod has left it.
  std::set<absl::string_view> nodes_gaining_room;
  for (const auto& [key, pod] : dump_.Of(kinds::kPod)) {
    if (pod->terminating()) nodes_gaining_room.insert(pod->node_name());
  }
  for (const auto& [key, pod] : dump_.Of(kinds::kPod)) {
    if (!pod->node_name().empty()) continue;
    const ObjectPtr& current = objects.Of(kinds::kPod).Find(key);
    if (current == nullptr || current->node_name().empty() ||
        nodes_gaining_room.contains(current->node_name())) {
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
