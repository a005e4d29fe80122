#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/container/node_hash_map.h>
#include <absl/functional/any_invocable.h>
#include <absl/status/status.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/string_view.h>

#include "libs/client/event_recorder.h"
#include "libs/client/work_queue.h"
#include "libs/object/selector.h"
#include "libs/views/workloads.h"
#include "services/controller-manager/shared/context.h"
#include "services/controller-manager/shared/creation_pacer.h"
#include "services/controller-manager/shared/owner_check.h"
#include "services/controller-manager/shared/refusal.h"
#include "services/controller-manager/shared/selector_index.h"

namespace pinnace::controller_manager {

// What a controller remembers of one owner: an object, such as a ReplicaSet, that creates
// dependents from a template and adopts others by a selector.
struct TrackedOwner {
  // Notes that the api-server has created a dependent of `kind` for this owner.
  void OnCreated(const Kind& kind) {
    refusal.reset();
    if (&kind == &kinds::kPod) pacer.OnAccepted();
  }

  ObjectPtr object;  // The version that is in the cache.
  ObjectKey key;
  Selector selector;  // Set by OwnerTracker::SetSelector().
  CreationPacer pacer;
  std::optional<Refusal> refusal;  // Present from a refused write until one succeeds.
  OwnerCheck check;
};

// The logic that every controller of TrackedOwners shares. It tracks the owners of one kind by uid,
// finds the owners that a dependent concerns, queues their syncs, makes adoption wait for an
// OwnerCheck, and slows an owner down when its creates are refused.
//
// `Tracked` is a TrackedOwner with the controller's own state added. Its address does not change
// while the owner exists.
//
//   OwnerTracker<TrackedSet> sets(context, kinds::kReplicaSet, "replicaset-controller", sync);
//
//   // When a ReplicaSet changes:
//   sets.OnOwnerChanged(before, after);
//   // When a pod changes:
//   if (TrackedSet* set = sets.ControllerOf(pod)) sets.Enqueue(set->key);
template <std::derived_from<TrackedOwner> Tracked>
class OwnerTracker {
 public:
  using Sync = absl::AnyInvocable<Step(Tracked& owner)>;

  struct Change {
    Tracked* owner = nullptr;  // Null if the owner is gone.
    bool template_changed = false;
  };

  // `controller_name` is the source of events. `sync` runs for each queued owner that still exists.
  OwnerTracker(ControllerContext context, const Kind& kind, const char* controller_name, Sync sync)
      : context_(context),
        kind_(kind),
        events_(context.env, context.writer, controller_name),
        queue_(kind.plural, context.env, context.writer,
               [this](const ObjectKey& key) { return Reconcile(key); }),
        sync_(std::move(sync)) {}

  // Takes in a change of an owner, and queues its sync. A new template resets the owner's pacer.
  // The caller must give a new owner its selector.
  Change OnOwnerChanged(const ObjectPtr& before, const ObjectPtr& after) {
    if (!after) {
      selectors_.Remove(before->key());
      by_uid_.erase(before->uid());
      return {};
    }
    Tracked& owner = by_uid_[after->uid()];
    owner.object = after;
    if (!before) owner.key = after->key();
    queue_.Add(owner.key);

    const bool template_changed = before && TemplateOf(*before) != TemplateOf(*after);
    if (template_changed) owner.pacer.Reset();
    return {.owner = &owner, .template_changed = template_changed};
  }

  void SetSelector(Tracked& owner, Selector selector) {
    owner.selector = std::move(selector);
    selectors_.Put(owner.key, owner.selector);
  }

  bool empty() const { return by_uid_.empty(); }

  // FindByUid() and FindByKey() return null if there is no such owner.
  Tracked* FindByUid(absl::string_view uid) {
    const auto found = by_uid_.find(uid);
    return found != by_uid_.end() ? &found->second : nullptr;
  }
  Tracked* FindByKey(const ObjectKey& key) {
    const ObjectPtr& object = context_.cache.Find(kind_, key);
    return object ? FindByUid(object->uid()) : nullptr;
  }

  // Returns the owner that controls `dependent`. Returns null if `dependent` is null, or if its
  // controller is not an owner of this kind in its own namespace.
  Tracked* ControllerOf(const ObjectPtr& dependent) {
    const Owner* reference = dependent ? dependent->controller() : nullptr;
    if (reference == nullptr) return nullptr;
    Tracked* owner = FindByUid(reference->uid);
    return owner != nullptr && owner->key.ns == dependent->ns() ? owner : nullptr;
  }

  // Returns the keys of the owners whose selectors match `dependent`.
  std::vector<ObjectKey> Selecting(const Object& dependent) const {
    return selectors_.Selecting(dependent);
  }

  // Returns the orphans of `kind` that the owner's selector matches.
  std::vector<ObjectPtr> OrphansSelectedBy(const Tracked& owner, const Kind& kind) const {
    return context_.index.orphans().Matching(kind, owner.key.ns, owner.selector);
  }

  void Enqueue(const ObjectKey& key) { queue_.Add(key); }

  // A sync that would adopt, but whose `owner.check` is not confirmed, calls this in place of
  // writing anything. The owner is synced again when the api-server has answered.
  void CheckBeforeAdopting(Tracked& owner) {
    owner.check.Start(context_, *owner.object, [this, key = owner.key] { queue_.Add(key); });
  }

  // Notes that the api-server has refused to create a dependent, and records a warning on `about`,
  // which is a version of the owner.
  void OnCreateRefused(Tracked& owner, const Object& about, const char* reason,
                       const absl::Status& status) {
    owner.pacer.OnRefused(context_.Now());
    owner.refusal = {reason, std::string(status.message())};
    events_.Warning(about, reason, absl::StrCat("Error creating: ", status.message()));
  }

  EventRecorder& events() { return events_; }

 private:
  Step Reconcile(const ObjectKey& key) {
    Tracked* owner = FindByKey(key);
    if (owner == nullptr || owner->check.in_flight()) return {};
    Step step = sync_(*owner);
    owner->check.ExpireConfirmation();
    return step;
  }

  const ControllerContext context_;
  const Kind& kind_;
  EventRecorder events_;
  WorkQueue queue_;
  Sync sync_;
  absl::node_hash_map<std::string, Tracked> by_uid_;  // An entry for each owner in the cache.
  SelectorIndex selectors_;
};

}  // namespace pinnace::controller_manager
