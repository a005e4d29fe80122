#include "services/api-server/journal/etcd/etcd.h"

#include <algorithm>
#include <utility>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "services/api-server/journal/etcd/etcd_advice.h"

namespace pinnace::api_server {
namespace {

// An attempt is short, so that a frozen member is given up while the leader's term can still be
// saved.
constexpr absl::Duration kAttemptTimeout = absl::Milliseconds(800);
constexpr absl::Duration kBulkTimeout = absl::Seconds(3);
// How long a member that did not answer is passed over.
constexpr std::chrono::seconds kSilentMemberBackoff(3);
constexpr size_t kBulkBytes = 256 << 10;

ChannelOptions EtcdChannel(const std::string& address, Credentials credentials) {
  const bool plaintext = credentials.ca.empty();
  return {.address = address,
          .credentials = std::move(credentials),
          .fail_fast = true,
          .plaintext = plaintext,
          .pings = false,                       // etcd hangs up on a client that pings.
          .headers = {{"hasleader", "true"}}};  // A member without a quorum then fails at once.
}

}  // namespace

EtcdTxn& EtcdTxn::IfValue(const std::string& key, const std::string& value) {
  if (value.empty()) return IfUnchangedSince(key, 0);
  etcdserverpb::Compare& compare = *request_.add_compare();
  compare.set_target(etcdserverpb::Compare::VALUE);
  compare.set_key(key);
  compare.set_value(value);
  return *this;
}

EtcdTxn& EtcdTxn::IfUnchangedSince(const std::string& key, int64_t mod_revision) {
  etcdserverpb::Compare& compare = *request_.add_compare();
  compare.set_target(etcdserverpb::Compare::MOD);
  compare.set_key(key);
  compare.set_mod_revision(mod_revision);
  return *this;
}

EtcdTxn& EtcdTxn::Put(const std::string& key, absl::string_view value) {
  etcdserverpb::PutRequest& put = *request_.add_success()->mutable_request_put();
  put.set_key(key);
  put.set_value(value.data(), value.size());
  return *this;
}

EtcdTxn& EtcdTxn::Delete(const std::string& begin, const std::string& end) {
  auto& range = *request_.add_success()->mutable_request_delete_range();
  range.set_key(begin);
  range.set_range_end(end);
  return *this;
}

Etcd::Etcd(const std::string& addresses, Credentials credentials)
    : credentials_(std::move(credentials)) {
  for (const absl::string_view address : absl::StrSplit(addresses, ',')) {
    members_.push_back({std::string(address)});
  }
}

Etcd::Choice Etcd::Choose() {
  const std::lock_guard lock(mutex_);
  Member& member = members_[current_];
  if (!member.channel) {
    member.channel = std::make_shared<Channel>(EtcdChannel(member.address, credentials_));
  }
  return {current_, member.channel};
}

// Chooses the next member after `member` has failed. A `silent` member, which did not answer at
// all, is passed over for a while. While etcd elects a leader, the live members refuse at once.
// Going round them all would then spend most of the time waiting for the one that is frozen.
void Etcd::MoveOnFrom(size_t member, bool silent) {
  const std::lock_guard lock(mutex_);
  if (member != current_) return;
  const auto now = std::chrono::steady_clock::now();
  if (silent) {
    members_[member].channel = nullptr;
    members_[member].avoid_until = now + kSilentMemberBackoff;
  }
  const auto free_at = [&](size_t each) { return std::max(members_[each].avoid_until, now); };
  current_ = (member + 1) % members_.size();
  for (size_t step = 2; step <= members_.size(); ++step) {
    const size_t other = (member + step) % members_.size();
    if (free_at(other) < free_at(current_)) current_ = other;
  }
}

template <typename Response>
absl::StatusOr<Response> Etcd::Call(const char* method, const google::protobuf::Message& request,
                                    absl::Duration timeout) {
  const auto [member, channel] = Choose();
  const absl::StatusOr<std::string> bytes = channel->CallAndWait(
      absl::StrCat("/etcdserverpb.KV/", method), request.SerializeAsString(), timeout);
  const bool silent = absl::IsDeadlineExceeded(bytes.status());
  if (silent || absl::IsUnavailable(bytes.status())) MoveOnFrom(member, silent);
  if (!bytes.ok()) {
    const absl::string_view advice = EtcdAdvice(method, bytes.status());
    return absl::Status(bytes.status().code(), absl::StrCat("etcd at ", bytes.status().message(),
                                                            advice.empty() ? "" : "; ", advice));
  }
  Response response;
  if (response.ParseFromString(*bytes)) return response;
  return absl::InternalError("etcd sent a reply that does not parse");
}

absl::StatusOr<etcdserverpb::KeyValue> Etcd::Get(const std::string& key) {
  absl::StatusOr<etcdserverpb::RangeResponse> found = Range(key, "");
  if (!found.ok()) return found.status();
  return found->kvs().empty() ? etcdserverpb::KeyValue() : found->kvs(0);
}

// A read is not sent as a transaction, since etcd 3.4 refuses even one that only reads when it is
// full.
absl::StatusOr<etcdserverpb::RangeResponse> Etcd::Range(const std::string& begin,
                                                        const std::string& end) {
  etcdserverpb::RangeRequest request;
  request.set_key(begin);
  request.set_range_end(end);
  return Call<etcdserverpb::RangeResponse>("Range", request,
                                           end.empty() ? kAttemptTimeout : kBulkTimeout);
}

absl::StatusOr<bool> Etcd::Commit(const EtcdTxn& txn) {
  const bool bulk = txn.request().ByteSizeLong() > kBulkBytes;
  const auto response =
      Call<etcdserverpb::TxnResponse>("Txn", txn.request(), bulk ? kBulkTimeout : kAttemptTimeout);
  if (!response.ok()) return response.status();
  return response->succeeded();
}

absl::Status Etcd::Compact(const std::string& own_key) {
  const absl::StatusOr<etcdserverpb::RangeResponse> now = Range(own_key, "");
  if (!now.ok()) return now.status();
  etcdserverpb::CompactionRequest request;
  request.set_revision(now->header().revision());
  const absl::Status status =
      Call<etcdserverpb::CompactionResponse>("Compact", request, kBulkTimeout).status();
  // OutOfRange means that another client has compacted this far already.
  return absl::IsOutOfRange(status) ? absl::OkStatus() : status;
}

bool Etcd::IsRefusal(const absl::Status& status) {
  if (absl::IsResourceExhausted(status)) {
    return !absl::StrContains(status.message(), "too many requests");
  }
  return absl::IsInvalidArgument(status) || absl::IsPermissionDenied(status) ||
         absl::IsUnauthenticated(status) || absl::IsDataLoss(status) ||
         absl::IsUnimplemented(status);
}

}  // namespace pinnace::api_server
