#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "pinnace/storage/storage.pb.h"
#include "services/api-server/journal/etcd/etcd.h"
#include "services/api-server/journal/etcd/etcd_format.h"

namespace pinnace::api_server {

// One api-server's turn at being the active one.
struct EtcdTerm {
  std::string id;
  std::string value;  // That of the leader's key, which every write of the term makes a condition.
};

// Decides which api-server is active, on a thread of its own.
//
// The leader writes its key again four times a second. A standby that sees no change for a while
// takes the key, after which the former leader cannot commit. Nor can it serve a stale read: it
// reads only for a short time after it last found the key to be its own, and its successor waits
// out that time. So safety needs clocks that run at the same rate within a tenth, and no more.
//
// etcd's own leases are not used: none is shorter than 2 s, and each of etcd's own elections
// extends them.
class EtcdElection {
 public:
  // Told, on the election's thread, which other api-server is active, or null if none is.
  using OnRival = std::function<void(const storage::Leader*)>;
  // Told, on that thread too, if this api-server has yet to see a working cluster, and cannot make
  // one until the user has done something. The election goes on all the same.
  using OnRefusal = std::function<void(const absl::Status&)>;

  // `self` has the addresses at which the others reach this api-server.
  EtcdElection(Etcd& etcd, std::string key, storage::Leader self, OnRival on_rival,
               OnRefusal on_refusal);

  // Blocks until there is a term in which this api-server may serve. Nothing if it is stopped.
  std::optional<EtcdTerm> AwaitTerm(const std::stop_token& stop) const;
  // OK if reads are safe now, Unavailable if that is in doubt, and Aborted if the term is over.
  absl::Status Check(const EtcdTerm& term) const;
  // Starts another term, which keeps any write of this one from landing late.
  void End(const EtcdTerm& term);
  // Stops for good, and frees the key.
  void Resign();

  const std::string& key() const { return key_; }

 private:
  void Campaign(const std::stop_token& stop);
  absl::Status Claim(const etcdserverpb::KeyValue& seen);
  void Hold(const std::stop_token& stop);
  absl::StatusOr<bool> Confirm(const std::string& value);
  void RefuseIfStarting(const absl::Status& why) const;
  void SetProblem(const std::string& problem);

  Etcd& etcd_;
  const std::string key_;
  const OnRival on_rival_;
  const OnRefusal on_refusal_;

  // These are the thread's own.
  storage::Leader self_;
  bool starting_ = true;      // Until it has won a term, or has seen another leader's heartbeat.
  std::string served_value_;  // Of the last term whose predecessor has been waited out.
  std::string logged_problem_;
  std::string claimed_value_;  // Of the last claim, which may have landed unreported.

  mutable std::mutex mutex_;
  std::optional<EtcdTerm> term_;
  absl::Duration serve_from_;  // Both are times since boot.
  absl::Duration confirmed_;
  std::string problem_ = "it is starting";

  std::jthread thread_;  // Last, so that it ends first.
};

}  // namespace pinnace::api_server
