#pragma once

#include <memory>
#include <stop_token>

#include "libs/base/executor.h"
#include "services/api-server/journal/journal.h"

namespace pinnace {

// A Journal's work, as calls that block. The first three are made one at a time, on one thread.
class Storage {
 public:
  virtual ~Storage() = default;

  // If it waits, it gives up once `stop` is requested.
  virtual absl::StatusOr<JournalState> Read(const std::stop_token& stop) = 0;
  virtual CommitResult Write(const JournalCommit& commit) = 0;
  virtual CommitResult Replace(const JournalState& state) = 0;

  virtual bool shared() const { return false; }
  virtual absl::Status CheckCurrent() const { return absl::OkStatus(); }
  virtual void Resign() {}
};

// Runs `storage` on a thread of its own, and posts the results to `executor`, which must outlive
// the journal. Destroying the journal waits for the call in progress.
std::unique_ptr<Journal> JournalOnThread(Executor& executor, std::unique_ptr<Storage> storage);

}  // namespace pinnace
