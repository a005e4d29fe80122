#include "services/api-server/journal/etcd/etcd_log.h"

#include <algorithm>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>

#include "libs/base/random.h"

namespace pinnace {
namespace {

constexpr size_t kSliceBytes = 1 << 20;  // By default, etcd takes requests of 1.5 MiB.
constexpr int64_t kFewestSlicesPerRead = 8;
constexpr int64_t kMostSlicesPerRead = 64;
constexpr absl::Duration kLogRetry = absl::Milliseconds(20);
// For an etcd that keeps the term alive, yet cannot do this.
constexpr absl::Duration kLogPatience = absl::Seconds(10);

std::string SliceKey(const std::string& folder, int64_t number) {
  return absl::StrCat(folder, absl::Hex(number, absl::kZeroPad16));
}

// The first key after all that are in `folder`, which ends in a slash.
std::string EndOfFolder(std::string folder) {
  ++folder.back();
  return folder;
}

absl::Status DamagedError(absl::string_view key) {
  return absl::DataLossError(absl::StrCat(key, " in etcd is missing or damaged"));
}

}  // namespace

EtcdLog::EtcdLog(Etcd& etcd, const EtcdElection& election, std::string prefix, EtcdTerm term)
    : etcd_(etcd), election_(election), prefix_(std::move(prefix)), term_(std::move(term)) {}

absl::StatusOr<storage::Head> EtcdLog::ReadHead() const {
  storage::Head head;
  absl::Status status = ReadPointer(prefix_ + "/head", head);
  status.Update(CheckEtcdFormat(head.format()));
  if (!status.ok()) return status;
  return head;
}

absl::StatusOr<storage::Checkpoint> EtcdLog::ReadCheckpoint() const {
  storage::Checkpoint checkpoint;
  if (absl::Status status = ReadPointer(prefix_ + "/checkpoint", checkpoint); !status.ok())
    return status;
  return checkpoint;
}

absl::Status EtcdLog::ReadObjects(const storage::Checkpoint& checkpoint,
                                  storage::Records& records) const {
  return ReadSlices(absl::StrCat(prefix_, "/checkpoints/", checkpoint.id(), "/"), 0,
                    checkpoint.slices(), records);
}

absl::Status EtcdLog::ReadLog(const storage::LogPosition& begin, const storage::LogPosition& end,
                              storage::Records& records) const {
  return ReadSlices(prefix_ + "/log/", begin.slices(), end.slices(), records);
}

absl::Status EtcdLog::Append(const storage::Head& head, const storage::Records& records,
                             storage::Head& next) const {
  const std::string bytes = records.SerializeAsString();
  Guard guard{prefix_ + "/head", head.SerializeAsString(), head.SerializeAsString()};
  storage::LogPosition& end = *next.mutable_log_end() = head.log_end();
  end.set_bytes(end.bytes() + static_cast<int64_t>(bytes.size()));
  for (size_t offset = 0; offset < bytes.size(); offset += kSliceBytes) {
    EtcdTxn txn;
    txn.Put(SliceKey(prefix_ + "/log/", end.slices()),
            absl::string_view(bytes).substr(offset, kSliceBytes));
    end.set_slices(end.slices() + 1);
    if (offset + kSliceBytes >= bytes.size()) guard.after = next.SerializeAsString();
    if (absl::Status status = Transact(guard, std::move(txn)); !status.ok()) return status;
  }
  return absl::OkStatus();
}

absl::Status EtcdLog::ReplaceCheckpoint(const storage::Checkpoint& former,
                                        const storage::Records& objects,
                                        const storage::LogPosition& log_begin, EtcdTxn also) const {
  const std::string bytes = objects.SerializeAsString();
  const std::string all = prefix_ + "/checkpoints/";
  Guard guard{prefix_ + "/checkpoint", former.SerializeAsString(), former.SerializeAsString()};
  const auto delete_all_but = [&all](const storage::Checkpoint& kept, EtcdTxn txn) {
    const std::string folder = absl::StrCat(all, kept.id(), "/");
    return txn.Delete(all, folder).Delete(EndOfFolder(folder), EndOfFolder(all));
  };

  storage::Checkpoint next;
  next.set_id(Random::Unpredictable().Uuid());
  next.set_bytes(static_cast<int64_t>(bytes.size()));
  *next.mutable_log_begin() = log_begin;
  absl::Status status;
  for (size_t offset = 0; status.ok() && offset < bytes.size(); offset += kSliceBytes) {
    status =
        Transact(guard, EtcdTxn().Put(SliceKey(absl::StrCat(all, next.id(), "/"), next.slices()),
                                      absl::string_view(bytes).substr(offset, kSliceBytes)));
    next.set_slices(next.slices() + 1);
  }
  if (status.ok()) {
    also.Delete(prefix_ + "/log/", SliceKey(prefix_ + "/log/", log_begin.slices()));
    status = Transact({guard.key, guard.before, next.SerializeAsString()},
                      delete_all_but(next, std::move(also)));
  }
  // Half a checkpoint must not take up the room that is left.
  if (absl::IsResourceExhausted(status)) Transact(guard, delete_all_but(former, {})).IgnoreError();
  return status;
}

EtcdTxn EtcdLog::ToSetHead(const storage::Head& head) const {
  return EtcdTxn().Put(prefix_ + "/head", head.SerializeAsString());
}

absl::Status EtcdLog::Transact(const Guard& guard, EtcdTxn txn) const {
  const bool moves = guard.after != guard.before;
  txn.IfValue(election_.key(), term_.value).IfValue(guard.key, guard.before);
  if (moves) txn.Put(guard.key, guard.after);
  const absl::Time deadline = absl::Now() + kLogPatience;
  for (bool in_doubt = false;; in_doubt = true) {
    const absl::StatusOr<bool> applied = etcd_.Commit(txn);
    if (applied.ok() && *applied) return absl::OkStatus();
    if (applied.ok() || Etcd::IsRefusal(applied.status())) {
      // An earlier attempt may have done it, and so may the one that filled etcd.
      const absl::StatusOr<etcdserverpb::RangeResponse> now = Fetch(guard.key, "");
      if (!now.ok()) return now.status();
      if (moves && !now->kvs().empty() && now->kvs(0).value() == guard.after)
        return absl::OkStatus();
      if (applied.ok()) return absl::AbortedError("another api-server has taken over");
      return {in_doubt ? absl::StatusCode::kUnavailable : absl::StatusCode::kResourceExhausted,
              applied.status().message()};
    }
    if (absl::Status term = election_.Check(term_); absl::IsAborted(term)) return term;
    if (absl::Now() > deadline) return absl::UnavailableError(applied.status().message());
    absl::SleepFor(kLogRetry);
  }
}

absl::StatusOr<etcdserverpb::RangeResponse> EtcdLog::Fetch(const std::string& begin,
                                                           const std::string& end) const {
  const absl::Time deadline = absl::Now() + kLogPatience;
  while (true) {
    absl::StatusOr<etcdserverpb::RangeResponse> found = etcd_.Range(begin, end);
    if (found.ok()) return found;
    if (absl::Status term = election_.Check(term_); absl::IsAborted(term)) return term;
    if (absl::Now() > deadline) return absl::UnavailableError(found.status().message());
    absl::SleepFor(kLogRetry);
  }
}

absl::Status EtcdLog::ReadPointer(const std::string& key,
                                  google::protobuf::Message& message) const {
  const absl::StatusOr<etcdserverpb::RangeResponse> found = Fetch(key, "");
  if (!found.ok()) return found.status();
  return found->kvs().empty() || message.ParseFromString(found->kvs(0).value()) ? absl::OkStatus()
                                                                                : DamagedError(key);
}

absl::Status EtcdLog::ReadSlices(const std::string& folder, int64_t begin, int64_t end,
                                 storage::Records& records) const {
  std::string bytes;
  for (int64_t count = kFewestSlicesPerRead; begin < end;) {
    const int64_t until = std::min(end, begin + count);
    const auto page = Fetch(SliceKey(folder, begin), SliceKey(folder, until));
    if (!page.ok()) return page.status();
    if (page->kvs_size() != until - begin) return DamagedError(SliceKey(folder, begin));
    const size_t had = bytes.size();
    for (const etcdserverpb::KeyValue& slice : page->kvs()) bytes += slice.value();
    count = bytes.size() - had < kSliceBytes ? kMostSlicesPerRead : kFewestSlicesPerRead;
    begin = until;
  }
  return records.MergeFromString(bytes) ? absl::OkStatus() : DamagedError(folder);
}

}  // namespace pinnace
