#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "services/api-server/journal/etcd/election.h"
#include "services/api-server/journal/etcd/etcd.h"

namespace pinnace::api_server {

// What was read from etcd.
struct EtcdContents {
  storage::Head head;               // Empty in a new cluster.
  storage::Checkpoint checkpoint;   // Empty until the first checkpoint is written.
  storage::Records objects;         // The records of the checkpoint.
  storage::Records changes;         // The records of the log.
  std::vector<std::string> damage;  // With any damage, the other members are what could be read.
};

// The cluster's keys in etcd, as the leader of one term reads and writes them.
//
//   PREFIX/leader              a storage::Leader
//   PREFIX/head                a storage::Head
//   PREFIX/checkpoint          a storage::Checkpoint
//   PREFIX/checkpoints/ID/N    the checkpoint's storage::Records, in slices
//   PREFIX/log/N               the records of each later commit, in slices
//
// A commit of any size costs one put for each MiB, and takes effect with the put that moves the
// head. So etcd's limits on a transaction never matter, and no commit is ever half made.
//
// Each call tries again until etcd has answered or the term is over. Errors are ResourceExhausted
// if nothing was changed or ever will be. After any other error, the term must be ended.
class EtcdLog {
 public:
  EtcdLog(Etcd& etcd, const EtcdElection& election, std::string prefix, EtcdTerm term);

  const EtcdTerm& term() const { return term_; }

  // Reads the head and the checkpoint, without any records.
  absl::StatusOr<EtcdContents> ReadPointers() const;
  // Adds to `contents` the checkpoint's records, and those of the log up to `end`.
  absl::Status ReadRecords(const storage::LogPosition& end, EtcdContents& contents) const;

  // Append(), AdvanceCheckpoint() and Reset() take records on which Seal() has been called.

  // Adds `records` at the end of the log and moves the head to `next`, after setting the log's end
  // and the checksum in `next`.
  absl::Status Append(const storage::Head& head, const storage::Records& records,
                      storage::Head& next) const;
  // Makes `objects` the checkpoint in place of `former`, and drops the log before `log_begin`.
  absl::Status AdvanceCheckpoint(const storage::Checkpoint& former, const storage::Records& objects,
                                 const storage::LogPosition& log_begin) const;
  // Makes `objects` all that is stored, in one step, however damaged the keys are. The head becomes
  // `next`, in which this sets the log's end and the checksum.
  absl::Status Reset(const storage::Records& objects, storage::Head& next) const;

 private:
  // A key's value before and after a transaction. The guard makes the transaction safe to repeat.
  struct Guard {
    std::string key;
    std::string before;
    std::string after;
  };

  absl::Status Transact(const Guard& guard, EtcdTxn txn) const;
  absl::StatusOr<etcdserverpb::RangeResponse> Fetch(const std::string& begin,
                                                    const std::string& end) const;
  // Returns the value of `key`, or nothing if the key is missing.
  absl::StatusOr<std::optional<std::string>> ReadValue(const std::string& key) const;
  // Returns the bytes of the slices from `begin` up to `end`, as far as the first slice that is
  // missing.
  absl::StatusOr<std::string> ReadSlices(const std::string& folder, int64_t begin, int64_t end,
                                         std::vector<std::string>& damage) const;
  // Writes a new checkpoint. `former` is the present value of the checkpoint's key, and `also` is
  // part of the transaction that changes that key.
  absl::Status ReplaceCheckpoint(const std::string& former, const storage::Records& objects,
                                 const storage::LogPosition& log_begin, EtcdTxn also) const;

  Etcd& etcd_;
  const EtcdElection& election_;
  const std::string prefix_;
  const EtcdTerm term_;
};

}  // namespace pinnace::api_server
