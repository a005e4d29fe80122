#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "libs/base/environment.h"
#include "services/api-server/store/history.h"
#include "services/api-server/store/reading.h"
#include "services/api-server/store/store.h"

namespace pinnace {

// Serves lists in pages. A list that needs more than one keeps a snapshot of pointers, which its
// continue tokens name. Snapshots expire, and the oldest make way when there are too many.
class Pager {
 public:
  static constexpr absl::Duration kLifetime = absl::Minutes(5);
  static constexpr size_t kMaxSnapshots = 256;
  static constexpr size_t kMaxPointers = 1'000'000;  // In all snapshots but the newest.

  Pager(Environment env, const Store& store) : env_(env), store_(store) {}

  // A token works only for the owner and selection that it was given for. A new list shows
  // revision `at`, by undoing the later changes in the `history` of its kind.
  absl::StatusOr<CountedPage> List(const std::string& owner, const ListRequest& request,
                                   size_t max_bytes, const History& history, Revision at);

 private:
  struct Snapshot {
    std::string id;  // Random, so that a token from before a restart names nothing.
    std::string scope;
    Revision revision = 0;
    std::vector<ObjectPtr> objects;
    Timer expiry;
  };

  static CountedPage Cut(const Snapshot& snapshot, size_t offset, int64_t limit, size_t max_bytes);
  absl::StatusOr<CountedPage> Continue(const std::string& scope, const ListRequest& request,
                                       size_t max_bytes) const;
  void Keep(Snapshot snapshot);

  Environment env_;
  const Store& store_;
  std::map<uint64_t, Snapshot> snapshots_;  // Oldest first.
  uint64_t kept_ = 0;
};

}  // namespace pinnace
