#pragma once

#include <cstdint>
#include <list>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/status/statusor.h>

#include "libs/base/environment.h"
#include "libs/catalog/catalog.h"
#include "services/api-server/store/history.h"
#include "services/api-server/store/reading.h"
#include "services/api-server/store/store.h"

namespace pinnace::api_server {

// Serves lists in pages. A list that needs more than one page keeps a snapshot of pointers, which
// its continue tokens name. The objects cost nothing while the store has them too. An object that
// is replaced or deleted becomes stale: only snapshots keep it in memory.
//
// A snapshot expires when it has not been used for kLifetime. Past any of the limits below, some
// snapshots are dropped sooner, and their tokens are then "too old". They go in this order, and
// within each group the one that was used longest ago goes first:
//
//  1. those of finished lists;
//  2. those of abandoned lists;
//  3. those of lists that have given only their first page;
//  4. those of lists that are being read.
//
// The snapshot that this order would drop last is kept while it is in use, so one list of any size
// can always be read to its end. The most recently used snapshot is never dropped because of
// kMaxSnapshots or kMaxPointers, so a list can always begin.
class Pager {
 public:
  static constexpr absl::Duration kLifetime = absl::Minutes(5);
  // An unfinished list counts as abandoned when no page has been asked for in this time.
  static constexpr absl::Duration kAbandonAfter = absl::Seconds(30);
  // Each of these limits is for all snapshots together.
  static constexpr size_t kMaxSnapshots = 256;
  static constexpr size_t kMaxPointers = 1'000'000;
  static constexpr size_t kMaxStaleBytes = size_t{32} << 20;

  Pager(Environment env, const Catalog& catalog, const Store& store)
      : env_(env), catalog_(catalog), store_(store) {}

  // Returns a page. A token works only for the owner and selection that it was given for. A new
  // list shows the revision `at`, by undoing the later changes in `history`, which is that of its
  // kind.
  absl::StatusOr<CountedPage> List(const std::string& owner, const ListRequest& request,
                                   size_t max_bytes, const History& history, Revision at);

  // Counts the objects that `changes` have made stale. Call it after each commit.
  void OnChanges(const std::vector<Change>& changes);
  // Drops every snapshot. Call it when the store unloads.
  void Clear() { snapshots_.clear(); }

 private:
  // How far a snapshot's list has got. Snapshots are dropped in this order.
  enum class Use { kFinished, kAbandoned, kBegun, kContinued };

  struct Snapshot {
    std::string id;     // It is random, so that a token from before a restart names nothing.
    std::string scope;  // The owner and the selection, which a request must repeat.
    Revision revision = 0;
    std::vector<ObjectPtr> objects;  // In key order. A snapshot that is kept has at least one.
    // A handle for each of `objects` that is stale. Destroying one gives up the snapshot's hold.
    std::vector<Handle> stale_holds;
    Use use = Use::kBegun;
    uint64_t last_use = 0;  // The value of `uses_` at the snapshot's last page.
    Timer abandonment;
    Timer expiry;
  };
  using Snapshots = std::list<Snapshot>;

  // Returns the page of `snapshot` that begins at `offset`.
  static CountedPage PageOf(const Snapshot& snapshot, size_t offset, int64_t limit,
                            size_t max_bytes);
  // Returns the page that the request's continue token names.
  absl::StatusOr<CountedPage> Continue(const std::string& scope, const ListRequest& request,
                                       size_t max_bytes);
  // If the snapshot has the version that `change` replaced, counts that version as stale for as
  // long as any snapshot has it.
  void CountIfStale(Snapshot& snapshot, const Change& change);
  // Records that a page of the snapshot was read, and starts its timers again.
  void MarkUsed(Snapshots::iterator snapshot, Use use);
  void EnforceLimits();

  Environment env_;
  const Catalog& catalog_;
  const Store& store_;
  // How many snapshots hold each stale object, by its revision. The handles in `snapshots_` change
  // this and `stale_bytes_`, so both must be declared first.
  absl::flat_hash_map<Revision, int> holders_;
  size_t stale_bytes_ = 0;  // Each stale object counts once, however many snapshots hold it.
  Snapshots snapshots_;
  uint64_t uses_ = 0;  // How many pages have been read from kept snapshots.
};

}  // namespace pinnace::api_server
