#pragma once

#include <string>
#include <vector>

#include <absl/functional/any_invocable.h>
#include <absl/status/statusor.h>

#include "libs/object/object.h"

namespace pinnace::api_server {

// One stored object. Its kind may be one that this build does not know.
struct JournalRow {
  std::string kind;  // The qualified plural: "pods", "replicasets.apps".
  ObjectKey key;
  std::string bytes;
  bool removed = false;  // Only a row of JournalState::recent can be a removal.
};

// All that a journal holds. A new journal has no cluster id and revision 0.
struct JournalState {
  std::string cluster_id;
  Revision revision = 0;
  std::vector<JournalRow> rows;  // The objects, in no particular order.
  // The latest changes, in order, which are still to be made to `rows`. A journal that keeps them
  // lets watches resume across a change of api-server.
  std::vector<JournalRow> recent;
};

// A put or a delete. The kind, key, bytes and revision are those of `object`.
struct JournalChange {
  ObjectPtr object;
  bool removed = false;
  Revision replaces = 0;  // The revision that the key had until now, or 0 if the key is new.
};

struct JournalCommit {
  std::string cluster_id;
  Revision revision = 0;               // The cluster's revision once the changes are made.
  std::vector<JournalChange> changes;  // The changes by revision. A key may recur.
};

struct CommitResult {
  enum class Outcome {
    kDurable,  // The commit will survive a power cut.
    kRefused,  // No change was or will be made, as on a full disk. Other commits may follow.
    kUnknown,  // Any prefix of the changes may have been made. Only Load() can tell.
  };
  Outcome outcome = Outcome::kDurable;
  std::string problem;  // What went wrong, for people; for a refusal, also what to do.
};

// Where the api-server's state outlives its process.
//
// Make one call at a time. No call blocks: the result comes as a task on the executor that the
// journal was made with. Rows that no commit names are kept, whatever their kind.
class Journal {
 public:
  using Loaded = absl::AnyInvocable<void(absl::StatusOr<JournalState>)>;
  using Committed = absl::AnyInvocable<void(CommitResult)>;

  virtual ~Journal() = default;

  // Reads all that is stored. Once this has answered, no earlier commit can still land.
  virtual void Load(Loaded done) = 0;
  virtual void Commit(JournalCommit commit, Committed done) = 0;
  // Makes `state` all that is stored, wholly or not at all. `state.recent` must be empty.
  virtual void Replace(JournalState state, Committed done) = 0;

  // Whether other api-servers may take this journal over. Load() then waits for this one's turn.
  virtual bool shared() const { return false; }
  // Returns OK if nobody else can have committed since the last Load(), Unavailable while that is
  // uncertain, or Aborted once only another Load() can help. This may be called at any time.
  virtual absl::Status CheckCurrent() const { return absl::OkStatus(); }
  // Fails while the room that is left is kept for deletions. This may be called at any time.
  virtual absl::Status CheckRoom() { return absl::OkStatus(); }
  // Leaves the store tidy, and lets another api-server take over without waiting. This blocks
  // briefly, and no other call may follow.
  virtual void Resign() {}
};

}  // namespace pinnace::api_server
