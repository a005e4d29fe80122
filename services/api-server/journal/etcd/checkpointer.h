#pragma once

#include <cstdint>
#include <deque>
#include <string>

#include <absl/status/statusor.h>

#include "services/api-server/journal/etcd/etcd_log.h"

namespace pinnace::api_server {

// Keeps etcd from growing: merges the older part of the log into the checkpoint once that part is
// as large as the checkpoint, so that each byte is written about twice.
//
// The log of the last twenty ticks stays, unless it is very large. It is the history from which
// watches resume when another api-server takes over.
class Checkpointer {
 public:
  // Writes a new checkpoint if one is due, and returns whether it did. Call this about once a
  // second, and never while the checkpoint is otherwise read or replaced. The error is DataLoss if
  // what it read is damaged, and otherwise as for EtcdLog.
  absl::StatusOr<bool> Tick(const EtcdLog& log);

 private:
  std::string term_id_;                    // The term in which `ends_` were seen.
  std::deque<storage::LogPosition> ends_;  // The log's end at recent ticks, oldest first.
};

}  // namespace pinnace::api_server
