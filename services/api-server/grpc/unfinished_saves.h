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
// one begins, those that have stalled are discarded as far as they exceed kMaxStalledBytes, the
// oldest first. The newest of them is spared.
//
// Any thread may call it.
class UnfinishedSaves {
 public:
  static constexpr size_t kMaxStalledBytes = size_t{32} << 20;
  // A save has stalled if its caller has taken no part for this long.
  static constexpr absl::Duration kStall = absl::Seconds(2);

  struct Save {
    std::string file;
    size_t sent = 0;
    absl::Time last_progress;
    bool discarded = false;
  };

  // The save ends when the last pointer to it is dropped.
  std::shared_ptr<Save> Begin(std::string file, absl::Time now);
  // Up to `max_bytes` more of the file. It is empty after the last part.
  absl::StatusOr<std::string> NextPart(Save& save, size_t max_bytes, absl::Time now);

 private:
  std::mutex mutex_;                      // It also guards the members of each save.
  std::list<std::weak_ptr<Save>> saves_;  // Newest first.
};

}  // namespace pinnace::api_server
