#pragma once

#include <cstdint>
#include <list>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/status/statusor.h>

#include "libs/base/environment.h"
#include "services/api-server/store/history.h"
#include "services/api-server/store/reading.h"
#include "services/api-server/store/store.h"

namespace pinnace::api_server {

// Serves lists in pages. A list that needs more than one keeps a snapshot of pointers, which its
// continue tokens name. The objects cost nothing while the store has them too, but each one that
// is replaced or deleted is then stale: the snapshot keeps it in memory.
//
// A snapshot expires when it has not been used for a while. Past any of the limits below, some are
// dropped sooner: first those of finished lists, then abandoned ones, then those that have given
// only their first page, and in each group the one that was used longest ago. The last in that
// order is spared while it is in use, so one list of any size can always be read to its end. A
// dropped snapshot's tokens are "too old". The snapshot that was used last is never dropped for the
// number of others, so a list can begin.
class Pager {
 public:
  static constexpr absl::Duration kLifetime = absl::Minutes(5);
  // A list is in use for this long after each of its pages but the last.
  static constexpr absl::Duration kPatienceWithReader = absl::Seconds(30);
  // Each of these is for all snapshots together.
  static constexpr size_t kMaxSnapshots = 256;
  static constexpr size_t kMaxPointers = 1'000'000;
  static constexpr size_t kMaxStaleBytes = size_t{32} << 20;

  Pager(Environment env, const Store& store) : env_(env), store_(store) {}

  // A token works only for the owner and selection that it was given for. A new list shows
  // revision `at`, by undoing the later changes in the `history` of its kind.
  absl::StatusOr<CountedPage> List(const std::string& owner, const ListRequest& request,
                                   size_t max_bytes, const History& history, Revision at);

  // What the store's listener hears: changes that have become visible, and that the store unloads.
  void OnChanges(const std::vector<Change>& changes);
  void Clear() { snapshots_.clear(); }

 private:
  // In the order in which snapshots are dropped.
  enum class Use { kFinished, kAbandoned, kBegun, kContinued };

  struct Snapshot {
    std::string id;  // Random, so that a token from before a restart names nothing.
    std::string scope;
    Revision revision = 0;
    std::vector<ObjectPtr> objects;  // In key order, and never empty once it is kept.
    std::vector<Handle> stale;       // Its share in each stale object: see Charge().
    Use use = Use::kBegun;
    uint64_t last_use = 0;
    Timer abandonment;
    Timer expiry;
  };
  using Snapshots = std::list<Snapshot>;

  static CountedPage Cut(const Snapshot& snapshot, size_t offset, int64_t limit, size_t max_bytes);
  absl::StatusOr<CountedPage> Continue(const std::string& scope, const ListRequest& request,
                                       size_t max_bytes);
  // Counts the version that `change` replaced, if the snapshot has it, for as long as any does.
  void Charge(Snapshot& snapshot, const Change& change);
  void MarkUsed(Snapshots::iterator snapshot, Use use);
  void EnforceLimits();

  Environment env_;
  const Store& store_;
  // How many snapshots hold each stale object, by its revision. Its bytes count once.
  absl::flat_hash_map<Revision, int> holders_;
  size_t stale_bytes_ = 0;
  Snapshots snapshots_;
  uint64_t uses_ = 0;
};

}  // namespace pinnace::api_server
