#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <string>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

namespace pinnace::api_server {

// The snapshots that are on their way to callers. Each is a whole copy of the cluster, which a
// caller that stops reading would keep in memory for as long as it stays connected. So when a new
// save begins, the oldest stalled saves are discarded until the others fit a StalledReaderBudget.
//
// The class is thread-safe.
class UnfinishedSaves {
 public:
  // A save has stalled if its caller has taken no part for this long.
  static constexpr absl::Duration kStallTimeout = absl::Seconds(2);

  struct Save {
    std::string file;
    size_t sent_bytes = 0;
    absl::Time last_progress;
    bool discarded = false;
  };

  // Begins to send `file`. The save ends when the last pointer to it is dropped.
  std::shared_ptr<Save> Begin(std::string file, absl::Time now);
  // Returns up to `max_bytes` more of the file, or an empty string after the last part. Fails if
  // the save has been discarded.
  absl::StatusOr<std::string> NextPart(Save& save, size_t max_bytes, absl::Time now);

 private:
  std::mutex mutex_;                      // Guards `saves_` and the members of each save.
  std::list<std::weak_ptr<Save>> saves_;  // Newest first.
};

}  // namespace pinnace::api_server
