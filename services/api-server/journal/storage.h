#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "services/api-server/journal/journal.h"

namespace pinnace::api_server {

// What a store was found to hold.
struct StoredState {
  JournalState state;               // The state, without the objects that are damaged.
  std::vector<std::string> damage;  // Clauses for people, such as "pods default/web is damaged".
  bool needs_rebuild = false;       // The store is sound, but is not in the present format.
};

// A Journal's work, as calls that block. The calls from Read() to Tidy() are made one at a time, on
// one thread.
class Storage {
 public:
  virtual ~Storage() = default;

  // Reads the store, and changes nothing in it. If it waits, it gives up once `stop` is requested.
  // The error is FailedPrecondition if trying again cannot help.
  virtual absl::StatusOr<StoredState> Read(const std::stop_token& stop) = 0;
  // What Rebuild() does with the former files of a store.
  enum class Former { kDiscard, kSetAside };
  // After a Read(), makes `state` all that is stored, whatever condition the store is in.
  // `state.recent` must be empty. A store that is made of files can set the former ones aside.
  virtual absl::Status Rebuild(const JournalState& state, Former former) = 0;
  // Says that what was read or rebuilt is going to be served. Writes may follow.
  virtual absl::Status BeginServing() { return absl::OkStatus(); }

  virtual CommitResult Write(const JournalCommit& commit) = 0;
  virtual CommitResult Replace(const JournalState& state) = 0;
  // Whether the store was deleted or damaged while in use. Write() is then refused, until Repair()
  // or Replace() has succeeded.
  virtual bool IsLost() { return false; }
  // Writes a lost store anew. `state` has all the objects of known kinds.
  virtual CommitResult Repair(const JournalState& state) { return Replace(state); }
  // Does a short step of housekeeping, and says whether more is left.
  virtual bool Tidy() { return false; }

  // Returns the store's name for people: the database's path, or the prefix in etcd.
  virtual std::string name() const = 0;
  virtual bool shared() const { return false; }
  virtual absl::Status CheckCurrent() const { return absl::OkStatus(); }
  virtual absl::Status CheckRoom() { return absl::OkStatus(); }
  // Does the work of Journal::Resign(). Unless the store is shared, no other call is in progress.
  virtual void Resign() {}
};

}  // namespace pinnace::api_server
