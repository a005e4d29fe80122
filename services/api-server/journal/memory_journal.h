#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include <absl/time/time.h>

#include "libs/base/environment.h"
#include "libs/object/object_table.h"
#include "services/api-server/journal/journal.h"

namespace pinnace::api_server {

// What a MemoryJournal has made durable. It outlives journals as a disk outlives processes.
class MemoryDisk {
 public:
  // `before` is null for a new object, and `after` for a removed one.
  using Observer = std::function<void(const ObjectPtr& before, const ObjectPtr& after)>;

  const ObjectTable& objects(const Kind& kind) const;
  ObjectPtr Find(const Kind& kind, const ObjectKey& key) const { return objects(kind).Find(key); }
  Revision revision() const { return revision_; }

  // Calls `observer` for each change from now on, just after making it.
  void Observe(Observer observer) { observers_.push_back(std::move(observer)); }

  JournalState Read() const;
  void Write(const JournalCommit& commit);
  void Replace(const JournalState& state);

 private:
  std::string cluster_id_;
  Revision revision_ = 0;
  std::map<const Kind*, ObjectTable, KindOrder> tables_;
  std::vector<JournalRow> unknown_rows_;  // The rows of kinds that this build does not know.
  std::vector<Observer> observers_;
};

// A journal for tests and simulations. A commit reaches the disk halfway through `latency` and is
// reported at its end. Destroying the journal is a crash: a commit in flight is then either lost,
// or durable and never reported.
//
//   MemoryDisk disk;
//   MemoryJournal journal(time.environment(), disk);
class MemoryJournal final : public Journal {
 public:
  enum class Fault {
    kNone,
    kNearlyFull,  // Commits land, but the room that is left is kept for deletions.
    kFull,        // Commits are refused.
    kLoseCommit,  // Commits do not land, and their outcome is reported as unknown.
    kLoseReply,   // Commits land, and their outcome is reported as unknown.
    kOffline,     // As kLoseCommit, and loads fail too.
  };

  MemoryJournal(Environment env, MemoryDisk& disk, absl::Duration latency = absl::Milliseconds(2))
      : env_(env), disk_(disk), latency_(latency) {}

  // Sets the fault from which the journal suffers until the next call.
  void SetFault(Fault fault) { fault_ = fault; }
  // Returns how many commits the journal has been given.
  int64_t commits() const { return commits_; }

  void Load(Loaded done) override;
  void Commit(JournalCommit commit, Committed done) override;
  void Replace(JournalState state, Committed done) override;
  absl::Status CheckRoom() override;

 private:
  void Send(Task write, Committed done);
  CommitResult Land(Task& write);

  Environment env_;
  MemoryDisk& disk_;
  const absl::Duration latency_;
  Fault fault_ = Fault::kNone;
  int64_t commits_ = 0;
  Timer landing_;
  Timer reply_;
};

}  // namespace pinnace::api_server
