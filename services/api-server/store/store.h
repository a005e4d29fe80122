#pragma once

#include <string>
#include <tuple>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/functional/any_invocable.h>

#include "libs/base/environment.h"
#include "libs/base/lifetime.h"
#include "libs/object/kind_map.h"
#include "libs/object/object_table.h"
#include "services/api-server/journal/journal.h"
#include "services/api-server/store/change.h"

namespace pinnace::api_server {

// Every object, in memory, with one increasing revision. The store deals in keys and bytes, and
// treats all kinds alike.
//
//   store.Put(kind, bytes, store.Latest(kind, ns, name));
//   store.WhenDurable([](absl::Status status) { ... });
//
// A change is pending until the journal has made it durable. Readers see only what is durable;
// writers see the pending changes too, and must not reveal them before WhenDurable() answers. One
// commit is in flight at a time, and all that is put meanwhile shares the next.
//
// If the journal refuses a commit, all pending changes are dropped. If a commit's outcome is
// unknown, the store also unloads, and reads the journal again before it gives out another
// revision. It does the same when another api-server may have taken a shared journal over.
class Store {
 public:
  class Listener {
   public:
    virtual ~Listener() = default;
    // `recent` are the changes that led up to the present revision, if the journal keeps any.
    virtual void OnLoaded(const std::vector<Change>& recent) = 0;
    virtual void OnUnloaded(const absl::Status& why) = 0;
    // A shared journal cannot confirm that the store is current. The store stays loaded, as it may
    // turn out to be current after all.
    virtual void OnMaybeStale(const absl::Status& why) = 0;
    // `changes` have just become durable and visible.
    virtual void OnChanges(const std::vector<Change>& changes) = 0;
    // What Latest() returns has changed, as a change was staged or dropped. `before` or `after` may
    // be null.
    virtual void OnLatestChange(const ObjectPtr& before, const ObjectPtr& after) = 0;
  };
  using Waiter = absl::AnyInvocable<void(const absl::Status&)>;

  // Starts loading. Rows of kinds that only a later release knows stay in the journal untouched.
  // The two references must outlive the store.
  Store(Environment env, Journal& journal, Listener& listener);

  bool loaded() const { return loaded_; }
  // Returns OK if the store is loaded, and no other api-server can have written since.
  absl::Status CheckCurrent() const;

  // The methods below are for a store that is loaded.

  // Fails with a 507 while the room that is left on the disk is kept for deletions.
  absl::Status CheckRoom();

  const std::string& cluster_id() const { return cluster_id_; }
  // The revision of the last durable change.
  Revision revision() const { return revision_; }
  // Returns the durable objects of `kind`. A built-in kind's table stays at its address, even
  // across a reload.
  const ObjectTable& objects(const Kind& kind) const {
    const ObjectTable* table = tables_.Find(kind);
    return table != nullptr ? *table : no_objects_;
  }

  // The tables of the built-in kinds, and then those of each custom kind that has had an object.
  const KindMap<ObjectTable>& tables() const { return tables_; }

  // The revision of the last change, pending or durable.
  Revision latest_revision() const { return latest_revision_; }
  // Returns the latest version of an object, pending or durable, or null if there is none.
  ObjectPtr Latest(const Kind& kind, absl::string_view ns, absl::string_view name) const;

  // Put() and Remove() stage a change at the next revision, and return the object with that
  // revision. `before` must be what Latest() returns for the object.
  ObjectPtr Put(const Kind& kind, absl::string_view bytes, ObjectPtr before);
  ObjectPtr Remove(ObjectPtr before);

  // Runs `waiter`, never from inside this call, once all that is pending now is durable or lost.
  void WhenDurable(Waiter waiter);

  // Unloads, lets what is pending finish, makes `state` all that is stored, and loads again.
  void Replace(JournalState state, Waiter done);

 private:
  // Changes that share a commit.
  struct Group {
    // An object's kind, namespace and name. The views point into the objects of `changes`.
    using Key = std::tuple<const Kind*, absl::string_view, absl::string_view>;

    // Returns the group's last change to that object, or null.
    const Change* Find(const Key& key) const;

    std::vector<Change> changes;
    absl::flat_hash_map<Key, size_t> last_change;  // Indexes into `changes`.
    std::vector<Waiter> waiters;
  };

  void Load();
  void OnLoadFailed();
  void OnLoad(JournalState state);
  // Installs the rows of `state`, and then its recent changes, which it returns.
  std::vector<Change> InstallRows(JournalState& state);
  void Unload(const absl::Status& why);
  // Checks, now and then periodically, that no other api-server has taken a shared journal over.
  void CheckSharedJournal();
  void OnReplaced(const CommitResult& result, Waiter done);

  // Makes a durable change visible to readers.
  void Install(const Change& change);
  ObjectPtr Stage(Change change);
  void StartCommit();
  void OnDurable();
  void OnFailure(const CommitResult& result);
  // Tells the listener that the changes of `group` are dropped, the last one first.
  void TakeBack(const Group& group);

  Environment env_;
  Journal& journal_;
  Listener& listener_;

  bool loaded_ = false;
  bool loading_ = false;     // Whether a Journal::Load() is in flight.
  absl::Status load_error_;  // How the last load ended.
  int load_failures_ = 0;    // How many loads in a row have failed.
  Timer load_retry_;
  Timer next_journal_check_;

  std::string cluster_id_;
  Revision revision_ = 0;
  Revision latest_revision_ = 0;  // Equals `revision_` when nothing is pending.
  KindMap<ObjectTable> tables_;
  const ObjectTable no_objects_;  // Stands in for the table of a kind that has none.
  Group committing_;              // The pending changes that the journal is writing.
  Group staged_;                  // The pending changes that wait for the next commit.
  bool last_commit_refused_ = false;
  const Metrics::Histogram time_commit_;
  Lifetime lifetime_;
};

}  // namespace pinnace::api_server
