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
  bool removed = false;  // Only in JournalState::recent.
};

// All that a journal holds. A new one has no cluster id and revision 0.
struct JournalState {
  std::string cluster_id;
  Revision revision = 0;
  std::vector<JournalRow> rows;  // In no particular order.
  // The latest changes, in order, which are still to be made to `rows`. A journal that keeps them
  // lets watches resume across a change of api-server.
  std::vector<JournalRow> recent;
};

// A put or a delete. The kind, key, bytes and revision are those of `object`.
struct JournalChange {
  ObjectPtr object;
  bool removed = false;
  Revision replaces = 0;  // That of the version under this key until now, or 0 if there is none.
};

struct JournalCommit {
  std::string cluster_id;
  Revision revision = 0;               // The cluster's, once the changes are made.
  std::vector<JournalChange> changes;  // In revision order. A key may come more than once.
};

struct CommitResult {
  enum class Outcome {
    kDurable,  // It will survive a power cut.
    kRefused,  // None of it happened or ever will, as on a full disk. Others may follow.
    kUnknown,  // Any prefix of it may have happened. Only Load() can tell.
  };
  Outcome outcome = Outcome::kDurable;
  std::string problem;  // What went wrong, for people; for a refusal, also what to do.
};

// Where the api-server's state outlives its process.
//
// Make one call at a time. Neither blocks: the result comes as a task on the executor that the
// journal was made with. Rows that no commit names are kept, whatever their kind.
class Journal {
 public:
  using Loaded = absl::AnyInvocable<void(absl::StatusOr<JournalState>)>;
  using Committed = absl::AnyInvocable<void(CommitResult)>;

  virtual ~Journal() = default;

  // Once this has answered, no earlier commit can still land.
  virtual void Load(Loaded done) = 0;
  virtual void Commit(JournalCommit commit, Committed done) = 0;
  // Makes `state` all that is stored, wholly or not at all. It has no `recent`.
  virtual void Replace(JournalState state, Committed done) = 0;

  // Whether other api-servers may take this journal over. Load() then waits for this one's turn.
  virtual bool shared() const { return false; }
  // OK if nobody else can have committed since the last Load(). Otherwise Unavailable while that is
  // in doubt, or Aborted once only another Load() can help. May be called at any time.
  virtual absl::Status CheckCurrent() const { return absl::OkStatus(); }
  // Fails while the room that is left is kept for deletions. May be called at any time.
  virtual absl::Status CheckRoom() { return absl::OkStatus(); }
  // Leaves the store tidy, and lets another api-server take over without waiting. Blocks briefly;
  // no other call may follow.
  virtual void Resign() {}
};

}  // namespace pinnace::api_server
