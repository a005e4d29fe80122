#pragma once

#include <cstdint>
#include <string>

#include <absl/status/statusor.h>

#include "services/api-server/journal/etcd/election.h"
#include "services/api-server/journal/etcd/etcd.h"

namespace pinnace {

// The cluster's keys in etcd, as the leader of one term reads and writes them.
//
//   PREFIX/leader              a storage::Leader
//   PREFIX/head                a storage::Head
//   PREFIX/checkpoint          a storage::Checkpoint
//   PREFIX/checkpoints/ID/N    the checkpoint's storage::Records, in slices
//   PREFIX/log/N               those of each later commit, in slices
//
// A commit of any size costs one put for each MiB, and takes effect with the put that moves the
// head. So etcd's limits on a transaction never matter, and no commit is ever half made.
//
// Each call tries again until etcd has answered or the term is over. Errors are ResourceExhausted
// if nothing was changed or ever will be. After any other, the term must be ended.
class EtcdLog {
 public:
  EtcdLog(Etcd& etcd, const EtcdElection& election, std::string prefix, EtcdTerm term);

  const EtcdTerm& term() const { return term_; }

  // Each is empty in a new cluster.
  absl::StatusOr<storage::Head> ReadHead() const;
  absl::StatusOr<storage::Checkpoint> ReadCheckpoint() const;

  // These two append to `records`.
  absl::Status ReadObjects(const storage::Checkpoint& checkpoint, storage::Records& records) const;
  absl::Status ReadLog(const storage::LogPosition& begin, const storage::LogPosition& end,
                       storage::Records& records) const;

  // Adds `records` at the end of the log and moves the head to `next`, whose end it fills in.
  absl::Status Append(const storage::Head& head, const storage::Records& records,
                      storage::Head& next) const;

  // Makes `objects` the checkpoint in place of `former`, and drops the log before `log_begin`. Any
  // `also` is part of the same step.
  absl::Status ReplaceCheckpoint(const storage::Checkpoint& former, const storage::Records& objects,
                                 const storage::LogPosition& log_begin, EtcdTxn also = {}) const;
  EtcdTxn ToSetHead(const storage::Head& head) const;

 private:
  // A key's value before and after a transaction, by which a repeat of it does nothing.
  struct Guard {
    std::string key;
    std::string before;
    std::string after;
  };

  absl::Status Transact(const Guard& guard, EtcdTxn txn) const;
  absl::StatusOr<etcdserverpb::RangeResponse> Fetch(const std::string& begin,
                                                    const std::string& end) const;
  absl::Status ReadPointer(const std::string& key, google::protobuf::Message& message) const;
  absl::Status ReadSlices(const std::string& folder, int64_t begin, int64_t end,
                          storage::Records& records) const;

  Etcd& etcd_;
  const EtcdElection& election_;
  const std::string prefix_;
  const EtcdTerm term_;
};

}  // namespace pinnace
