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
  // The value of the leader's key. Every write of the term is conditional on it.
  std::string value;
};

// Decides which api-server is active, on a thread of its own.
//
// The leader writes its key again four times a second. A standby that sees no change for a while
// takes the key, after which the former leader cannot commit. Nor can it serve a stale read: it
// reads only for a short time after it last found the key to be its own, and its successor waits
// out that time. So safety needs only that the clocks' rates differ by at most a tenth.
//
// etcd's own leases are not used: none is shorter than 2 s, and each of etcd's own elections
// extends them.
class EtcdElection {
 public:
  // A callback that runs on the election's thread, with the other api-server that is active, or
  // with null if no other is.
  using OnRival = std::function<void(const storage::Leader*)>;
  // A callback that runs on the election's thread if this api-server has yet to see a working
  // cluster, and cannot make one until the user has done something. The election goes on all the
  // same.
  using OnRefusal = std::function<void(const absl::Status&)>;

  // `self` has the addresses at which the other api-servers reach this api-server.
  EtcdElection(Etcd& etcd, std::string key, storage::Leader self, OnRival on_rival,
               OnRefusal on_refusal);

  // Blocks until there is a term in which this api-server may serve. Returns nothing if a stop is
  // requested first.
  std::optional<EtcdTerm> AwaitTerm(const std::stop_token& stop) const;
  // Returns OK if reads are safe now, Unavailable if that is in doubt, and Aborted if the term is
  // over.
  absl::Status Check(const EtcdTerm& term) const;
  // Ends `term`. Once the next term has begun, no late write of `term` can be applied.
  void End(const EtcdTerm& term);
  // Leaves the election permanently, and frees the leader's key.
  void Resign();

  const std::string& key() const { return key_; }

 private:
  // Polls the leader's key until this api-server has claimed it, or a stop is requested.
  void Campaign(const std::stop_token& stop);
  // Writes the leader's key if it is still as `seen`, and so begins a term.
  absl::Status Claim(const etcdserverpb::KeyValue& seen);
  // Sends heartbeats until the term is lost or ended.
  void Hold(const std::stop_token& stop);
  // Sends one heartbeat, and returns whether the key still has `value`.
  absl::StatusOr<bool> Confirm(const std::string& value);
  void RefuseIfStarting(const absl::Status& why) const;
  void SetProblem(const std::string& problem);

  Etcd& etcd_;
  const std::string key_;
  const OnRival on_rival_;
  const OnRefusal on_refusal_;

  // Only the election's thread uses the members from here to `claimed_value_`.
  storage::Leader self_;
  bool starting_ = true;      // True until a term is won or another leader's heartbeat is seen.
  std::string served_value_;  // The key's value in the last term that waited out its predecessor.
  std::string logged_problem_;
  // The key's value in the last claim, which may have landed unreported.
  std::string claimed_value_;

  mutable std::mutex mutex_;
  std::optional<EtcdTerm> term_;
  absl::Duration serve_from_;  // The time since boot at which the term may begin to serve.
  absl::Duration confirmed_;   // The time since boot at which the last good heartbeat was sent.
  std::string problem_ = "it is starting";  // Why this api-server is not active.

  std::jthread thread_;  // The thread is the last member, so that it ends first.
};

}  // namespace pinnace::api_server
