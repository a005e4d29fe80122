#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <absl/functional/any_invocable.h>

#include "libs/base/environment.h"
#include "libs/client/client.h"
#include "libs/object/object_table.h"

namespace pinnace {

// A cache of the objects that a component cares about, kept current by one watch over all their
// kinds. So the cache always shows the cluster as it was at some one revision.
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
  // `before` is null for a new object and `after` for a removed one. When neither is, they have
  // the same uid: a namesake that replaces an object is a removal and an addition.
  using ChangeHandler = absl::AnyInvocable<void(const ObjectPtr& before, const ObjectPtr& after)>;

  Informer(Environment env, Client& client);

  // Set-up, before Start(). OnChange follows every object of the kind unless Follow narrows it.
  void Follow(Selection selection);
  void OnChange(const Kind& kind, ChangeHandler handler);
  // Called whenever connected() changes.
  void OnConnectionChange(Task handler);
  void Start();

  // Of a kind that is followed.
  const ObjectTable& cache(const Kind& kind) const;
  // Whether the cache is complete and the watch is open.
  bool connected() const { return connected_; }
  Revision revision() const { return revision_; }
  // Known once it has connected.
  const ClusterInfo& cluster() const { return cluster_; }

  // Runs `task` once the cache has reached `revision`, from inside this call if it already has.
  // The write that gave the revision must have set `advance_watches`.
  void WhenAt(Revision revision, Task task);

 private:
  struct Followed {
    Selection selection;
    ObjectTable cache;
    std::vector<ChangeHandler> handlers;
  };

  Followed& FollowedKind(const Kind& kind);
  void Connect();
  void OnBatch(WatchBatch batch);
  void OnEnd(const absl::Status& status);
  void ReplaceState();
  void Put(const ObjectPtr& object);
  void Remove(const Object& object);
  void SetConnected(bool connected);

  Environment env_;
  Client& client_;
  std::map<int, Followed> followed_;  // By the kind's number.
  std::vector<Task> connection_handlers_;
  std::multimap<Revision, Task> waiters_;
  std::multimap<Revision, Task> overtaken_waiters_;  // Run when the state has been read again.

  ClusterInfo cluster_;
  Revision revision_ = 0;
  bool connected_ = false;
  bool resumable_ = false;
  std::vector<ObjectPtr> incoming_state_;
  int failures_ = 0;
  Handle watch_;
  Timer retry_;
};

}  // namespace pinnace
