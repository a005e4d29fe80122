#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <absl/container/node_hash_map.h>
#include <absl/functional/any_invocable.h>

#include "libs/base/environment.h"
#include "libs/client/client.h"
#include "libs/object/object_table.h"

namespace pinnace {

// A cache of the objects that a component cares about, kept current by one watch over all their
// kinds. The cache therefore always shows the cluster as it was at some one revision.
//
//   informer.OnChange(kinds::kPod, [&](const ObjectPtr& before, const ObjectPtr& after) { ... });
//   informer.Start();
//   ObjectPtr pod = informer.cache(kinds::kPod).Find("default", "web");
//
// When the watch breaks it is resumed, or else the state is read again and handlers are told the
// difference. Handlers should only take notes and queue work: while they run, the rest of their
// batch is not in the cache yet.
class Informer {
 public:
  // Called with a null `before` for a new object, and a null `after` for a removed one. When
  // neither is null, they have the same uid: an object that replaces a namesake is reported as a
  // removal and then an addition.
  using ChangeHandler = absl::AnyInvocable<void(const ObjectPtr& before, const ObjectPtr& after)>;

  Informer(Environment env, Client& client);

  // The next five methods must be called before Start(). OnChange() makes the informer follow every
  // object of the kind, unless Follow() gives a narrower selection.
  void Follow(Selection selection);
  void OnChange(const Kind& kind, ChangeHandler handler);
  // Makes the informer follow the other kinds: all that no call here names, present or future. A
  // custom object is shown as it is stored, even if its kind is no longer defined.
  void OnChangeOfOtherKinds(ChangeHandler handler);
  // Keeps a kind out of the other kinds, so that its cache stays empty.
  void Ignore(const Kind& kind);
  // Adds a handler that is called whenever connected() changes.
  void OnConnectionChange(Task handler);
  void Start();

  // Returns the cached objects of a kind, which must be followed by name or among the other kinds.
  const ObjectTable& cache(const Kind& kind) const;
  // Whether the cache is complete and the watch is open.
  bool connected() const { return connected_; }
  Revision revision() const { return revision_; }
  // The cluster's settings, which are known once the informer has connected.
  const ClusterInfo& cluster() const { return cluster_; }

  // Runs `task` once the cache has reached `revision`, from inside this call if it already has. The
  // batch whose write gave the revision must have set `advance_watches`.
  void WhenAt(Revision revision, Task task);

 private:
  struct Followed {
    std::optional<Selection> selection;  // Absent for one of the other kinds.
    ObjectTable cache;
    std::vector<ChangeHandler> handlers;
  };

  Followed& FollowByName(const Kind& kind);
  // Returns the keys of `followed_` in KindOrder.
  std::vector<const Kind*> SortedKinds() const;
  void Connect();
  void OnBatch(WatchBatch batch);
  void OnEnd(const absl::Status& status);
  // Makes the cache equal to `incoming_state_`, and tells the handlers the difference.
  void ReplaceState();
  void Put(const ObjectPtr& object);
  void Remove(const Object& object);
  void Notify(Followed& followed, const ObjectPtr& before, const ObjectPtr& after);
  void SetConnected(bool connected);

  Environment env_;
  Client& client_;
  // The kinds that are followed by name, and each other kind from its first object on.
  absl::node_hash_map<const Kind*, Followed> followed_;
  std::vector<ChangeHandler> other_kinds_handlers_;
  std::vector<Task> connection_handlers_;
  // The tasks of WhenAt(), by the revision that they await.
  std::multimap<Revision, Task> waiters_;
  // The tasks that were waiting when the watch could not be resumed. Their revisions may be another
  // cluster's, so they run as soon as the state has been read again.
  std::multimap<Revision, Task> relist_waiters_;

  ClusterInfo cluster_;
  Revision revision_ = 0;
  bool connected_ = false;
  // Whether a new watch can go on from `revision_`. If not, it must begin with the current state.
  bool resumable_ = false;
  std::vector<ObjectPtr> incoming_state_;  // The current state, while it is still arriving.
  int failures_ = 0;  // How many watches in a row have ended without a complete batch.
  Handle watch_;
  Timer retry_;
};

}  // namespace pinnace
