#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/statusor.h>

#include "etcd/kv.pb.h"
#include "libs/rpc/channel.h"

namespace pinnace::api_server {

// A transaction: if every condition holds, every change is made.
//
//   etcd.Commit(EtcdTxn().IfValue("leader", me).Put("head", head));
class EtcdTxn {
 public:
  // Requires `key` to have `value`. An empty `value` stands for a missing key.
  EtcdTxn& IfValue(const std::string& key, const std::string& value);
  EtcdTxn& IfUnchangedSince(const std::string& key, int64_t mod_revision);
  EtcdTxn& Put(const std::string& key, absl::string_view value);
  // Deletes the keys from `begin` up to but not including `end`, or only `begin` if there is no
  // `end`.
  EtcdTxn& Delete(const std::string& begin, const std::string& end = "");

  const etcdserverpb::TxnRequest& request() const { return request_; }

 private:
  etcdserverpb::TxnRequest request_;
};

// An etcd cluster. Each call is one attempt at one member, and blocks for about a second at most.
// After a failure the next call goes to another. Any thread may make a call. An error for a refusal
// says what to do about it.
class Etcd {
 public:
  // With no CA in `credentials`, the connections do without TLS.
  Etcd(const std::string& addresses, Credentials credentials);

  // Reads are linearizable. A missing key has an empty value and a mod_revision of 0.
  absl::StatusOr<etcdserverpb::KeyValue> Get(const std::string& key);
  absl::StatusOr<etcdserverpb::RangeResponse> Range(const std::string& begin,
                                                    const std::string& end);
  // Returns whether the conditions held. After an error, the transaction may have been applied or
  // may yet be.
  absl::StatusOr<bool> Commit(const EtcdTxn& txn);
  // Has etcd forget every old value, which it never does by default. It learns etcd's revision
  // by reading `own_key`, which need not exist.
  absl::Status Compact(const std::string& own_key);

  // Whether a transaction that failed with `status` is over, and would only fail again. When etcd
  // runs out of room it may have applied the transaction all the same.
  static bool IsRefusal(const absl::Status& status);

 private:
  template <typename Response>
  absl::StatusOr<Response> Call(const char* method, const google::protobuf::Message& request,
                                absl::Duration timeout);

  struct Member {
    std::string address;
    std::shared_ptr<Channel> channel;  // The channel is made when it is first needed.
    std::chrono::steady_clock::time_point avoid_until;
  };

  struct Choice {
    size_t member;  // An index into `members_`.
    std::shared_ptr<Channel> channel;
  };

  // Returns the member to which the next call goes.
  Choice Choose();
  void MoveOnFrom(size_t member, bool silent);

  const Credentials credentials_;
  std::mutex mutex_;
  std::vector<Member> members_;
  size_t current_ = 0;
};

}  // namespace pinnace::api_server
