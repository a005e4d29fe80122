#pragma once

#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/functional/any_invocable.h>

#include "libs/base/environment.h"
#include "libs/base/lifetime.h"
#include "libs/object/object_table.h"
#include "services/api-server/journal/journal.h"
#include "services/api-server/store/change.h"

namespace pinnace::api_server {

// Every object, in memory, with one rising revision. It deals in keys and bytes, and knows no kind.
//
//   store.Put(kind, bytes, store.Latest(kind, ns, name));
//   store.WhenDurable([](absl::Status status) { ... });
//
// A change is pending until the journal has made it durable. Readers see only what is durable;
// writers see the pending changes too, and must not reveal them before WhenDurable() answers. One
// commit is in flight at a time, and all that is put meanwhile shares the next.
//
// If the journal refuses a commit, all pending changes are dropped. If its outcome is unknown, the
// store also unloads, and reads the journal again before it gives out another revision. It does the
// same when another api-server may have taken a shared journal over.
class Store {
 public:
  class Listener {
   public:
    virtual ~Listener() = default;
    // `recent` are the changes that led up to the present revision, if the journal has any.
    virtual void OnLoaded(const std::vector<Change>& recent) = 0;
    virtual void OnUnloaded(const absl::Status& why) = 0;
    // The store may be out of date, or may turn out not to be.
    virtual void OnDoubt(const absl::Status& why) = 0;
    // These have just become durable and visible.
    virtual void OnChanges(const std::vector<Change>& changes) = 0;
    // What Latest() gives has changed, as a change was staged or dropped. Either may be null.
    virtual void OnLatestChange(const ObjectPtr& before, const ObjectPtr& after) = 0;
  };
  using Waiter = absl::AnyInvocable<void(const absl::Status&)>;

  // Starts loading. What follows is for a store that is loaded.
  Store(Environment env, Journal& journal, Listener& listener);
  bool loaded() const { return loaded_; }
  // OK if what it holds is the latest. For any store, loaded or not.
  absl::Status CheckCurrent() const;

  // Fails with a 507 while the room that is left is kept for deletions.
  absl::Status CheckRoom();

  const std::string& cluster_id() const { return cluster_id_; }
  Revision revision() const { return revision_; }
  const ObjectTable& objects(const Kind& kind) const { return tables_[kind.number]; }

  // These two include pending changes.
  Revision latest_revision() const { return latest_revision_; }
  ObjectPtr Latest(const Kind& kind, absl::string_view ns, absl::string_view name) const;

  // Each takes the next revision and returns the object with it. `before` is the Latest() version.
  ObjectPtr Put(const Kind& kind, absl::string_view bytes, ObjectPtr before);
  ObjectPtr Remove(ObjectPtr before);

  // Runs `waiter`, never from inside this call, once all that is pending now is durable or lost.
  void WhenDurable(Waiter waiter);

  // Unloads, lets what is pending finish, makes `state` all that is stored, and loads again.
  void Replace(JournalState state, Waiter done);

 private:
  // Changes that share a commit.
  struct Group {
    using Key = std::tuple<int, absl::string_view, absl::string_view>;  // Views into `changes`.

    const Change* Find(const Key& key) const;

    std::vector<Change> changes;
    absl::flat_hash_map<Key, size_t> last_change;
    std::vector<Waiter> waiters;
  };

  void Load();
  void Unload(const absl::Status& why);
  void FollowJournal();
  void Install(const Change& change);
  void OnLoad(absl::StatusOr<JournalState> state);
  ObjectPtr Stage(Change change);
  void StartCommit();
  void OnDurable();
  void OnFailure(const CommitResult& result);

  Environment env_;
  Journal& journal_;
  Listener& listener_;

  bool loaded_ = false;
  bool loading_ = false;
  absl::Status load_error_;
  int load_failures_ = 0;
  Timer load_retry_;
  Timer next_check_;

  std::string cluster_id_;
  Revision revision_ = 0;
  Revision latest_revision_ = 0;
  std::vector<ObjectTable> tables_;  // By the kind's number.
  Group committing_;
  Group staged_;
  bool full_ = false;  // Whether the last commit was refused.
  const Metrics::Histogram time_commit_;
  Lifetime lifetime_;
};

}  // namespace pinnace::api_server
