#include "services/api-server/journal/etcd/etcd_log.h"

#include <algorithm>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>

#include "libs/base/random.h"

namespace pinnace::api_server {
namespace {

constexpr size_t kSliceBytes = 1 << 20;  // By default, etcd takes requests of 1.5 MiB.
constexpr int64_t kMinSlicesPerRead = 8;
constexpr int64_t kMaxSlicesPerRead = 64;
constexpr absl::Duration kLogRetry = absl::Milliseconds(20);
// How long a failing call is retried while etcd still accepts the term's heartbeats.
constexpr absl::Duration kLogRetryLimit = absl::Seconds(10);

std::string SliceKey(const std::string& folder, int64_t number) {
  return absl::StrCat(folder, absl::Hex(number, absl::kZeroPad16));
}

// Returns the first key after all that are in `folder`, which ends in a slash.
std::string EndOfFolder(std::string folder) {
  ++folder.back();
  return folder;
}

}  // namespace

EtcdLog::EtcdLog(Etcd& etcd, const EtcdElection& election, std::string prefix, EtcdTerm term)
    : etcd_(etcd), election_(election), prefix_(std::move(prefix)), term_(std::move(term)) {}

absl::StatusOr<EtcdContents> EtcdLog::ReadPointers() const {
  const absl::StatusOr<std::optional<std::string>> head = ReadValue(prefix_ + "/head");
  if (!head.ok()) return head.status();
  const absl::StatusOr<std::optional<std::string>> checkpoint = ReadValue(prefix_ + "/checkpoint");
  if (!checkpoint.ok()) return checkpoint.status();

  EtcdContents contents;
  const bool head_parses = contents.head.ParseFromString(head->value_or(""));
  if (absl::Status readable = CheckEtcdFormat(contents.head.format()); !readable.ok()) {
    return readable;
  }
  const bool is_new_cluster = !head->has_value() && !checkpoint->has_value();
  const bool head_is_intact = head->has_value() && head_parses && IsIntact(contents.head);
  const bool head_is_sound = is_new_cluster || head_is_intact;
  if (!head_is_sound) {
    contents.damage.push_back(absl::StrCat("the key ", prefix_, "/head is missing or damaged"));
    contents.head.Clear();
  }
  if (!checkpoint->has_value()) return contents;

  const bool checkpoint_parses = contents.checkpoint.ParseFromString(**checkpoint);
  if (!head_is_sound) {
    contents.head.set_format(contents.checkpoint.checksum() == 0 ? 1 : kEtcdFormat);
  }
  if (!checkpoint_parses || !IsIntact(contents.checkpoint, contents.head.format())) {
    contents.damage.push_back(absl::StrCat("the key ", prefix_, "/checkpoint is damaged"));
    contents.checkpoint.Clear();
  }
  return contents;
}

absl::Status EtcdLog::ReadRecords(const storage::LogPosition& end, EtcdContents& contents) const {
  const storage::Checkpoint& checkpoint = contents.checkpoint;
  const storage::LogPosition& begin = checkpoint.log_begin();
  const int format = contents.head.format();
  const std::string objects_folder = absl::StrCat(prefix_, "/checkpoints/", checkpoint.id(), "/");
  const std::string log_folder = prefix_ + "/log/";
  std::vector<std::string>& damage = contents.damage;

  absl::StatusOr<std::string> bytes = ReadSlices(objects_folder, 0, checkpoint.slices(), damage);
  if (!bytes.ok()) return bytes.status();
  contents.objects = ParseRecords(*bytes, format, objects_folder, damage);
  const bool objects_add_up =
      std::ssize(*bytes) == checkpoint.bytes() &&
      (format == 1 || DigestAfter(0, contents.objects) == checkpoint.digest());

  bytes = ReadSlices(log_folder, begin.slices(), end.slices(), damage);
  if (!bytes.ok()) return bytes.status();
  contents.changes = ParseRecords(*bytes, format, log_folder, damage);
  const bool changes_add_up =
      std::ssize(*bytes) == end.bytes() - begin.bytes() &&
      (format == 1 || DigestAfter(begin.digest(), contents.changes) == end.digest());

  if (damage.empty() && !(objects_add_up && changes_add_up)) {
    damage.push_back(absl::StrCat("the objects in ", objects_add_up ? log_folder : objects_folder,
                                  " are not those that were written"));
  }
  return absl::OkStatus();
}

absl::Status EtcdLog::Append(const storage::Head& head, const storage::Records& records,
                             storage::Head& next) const {
  const std::string bytes = records.SerializeAsString();
  Guard guard{prefix_ + "/head", head.SerializeAsString(), head.SerializeAsString()};
  storage::LogPosition& end = *next.mutable_log_end();
  end = head.log_end();
  end.set_bytes(end.bytes() + static_cast<int64_t>(bytes.size()));
  end.set_digest(DigestAfter(end.digest(), records));
  for (size_t offset = 0; offset < bytes.size(); offset += kSliceBytes) {
    EtcdTxn txn;
    txn.Put(SliceKey(prefix_ + "/log/", end.slices()),
            absl::string_view(bytes).substr(offset, kSliceBytes));
    end.set_slices(end.slices() + 1);
    if (offset + kSliceBytes >= bytes.size()) {
      Seal(next);
      guard.after = next.SerializeAsString();
    }
    if (absl::Status status = Transact(guard, std::move(txn)); !status.ok()) return status;
  }
  return absl::OkStatus();
}

absl::Status EtcdLog::AdvanceCheckpoint(const storage::Checkpoint& former,
                                        const storage::Records& objects,
                                        const storage::LogPosition& log_begin) const {
  const std::string log = prefix_ + "/log/";
  return ReplaceCheckpoint(former.SerializeAsString(), objects, log_begin,
                           EtcdTxn().Delete(log, SliceKey(log, log_begin.slices())));
}

absl::Status EtcdLog::Reset(const storage::Records& objects, storage::Head& next) const {
  const std::string key = prefix_ + "/checkpoint";
  const absl::StatusOr<std::optional<std::string>> former = ReadValue(key);
  if (!former.ok()) return former.status();
  // A guard takes an empty value for a missing key, so a key that has been emptied must be deleted.
  if (*former == "") {
    const absl::StatusOr<bool> deleted =
        etcd_.Commit(EtcdTxn().IfValue(election_.key(), term_.value).Delete(key));
    if (!deleted.ok()) return deleted.status();
  }

  // One slice is skipped. If the checkpoint's key is ever lost, the gap in the log reveals the
  // loss.
  storage::LogPosition& end = *next.mutable_log_end();
  end.set_slices(end.slices() + 1);
  Seal(next);
  const std::string log = prefix_ + "/log/";
  EtcdTxn also;
  also.Delete(log, EndOfFolder(log)).Put(prefix_ + "/head", next.SerializeAsString());
  return ReplaceCheckpoint(former->value_or(""), objects, end, std::move(also));
}

absl::Status EtcdLog::ReplaceCheckpoint(const std::string& former, const storage::Records& objects,
                                        const storage::LogPosition& log_begin, EtcdTxn also) const {
  const std::string bytes = objects.SerializeAsString();
  storage::Checkpoint next;
  next.set_id(Random::Unpredictable().Uuid());
  next.set_bytes(std::ssize(bytes));
  next.set_digest(DigestAfter(0, objects));
  *next.mutable_log_begin() = log_begin;

  const std::string all = prefix_ + "/checkpoints/";
  const std::string folder = absl::StrCat(all, next.id(), "/");
  const Guard unchanged{prefix_ + "/checkpoint", former, former};
  absl::Status status;
  for (size_t offset = 0; status.ok() && offset < bytes.size(); offset += kSliceBytes) {
    const absl::string_view slice = absl::string_view(bytes).substr(offset, kSliceBytes);
    status = Transact(unchanged, EtcdTxn().Put(SliceKey(folder, next.slices()), slice));
    next.set_slices(next.slices() + 1);
  }
  if (status.ok()) {
    Seal(next);
    also.Delete(all, folder).Delete(EndOfFolder(folder), EndOfFolder(all));
    status = Transact({unchanged.key, former, next.SerializeAsString()}, std::move(also));
  }
  // Half a checkpoint must not take up the room that is left.
  if (absl::IsResourceExhausted(status)) {
    Transact(unchanged, EtcdTxn().Delete(folder, EndOfFolder(folder))).IgnoreError();
  }
  return status;
}

absl::Status EtcdLog::Transact(const Guard& guard, EtcdTxn txn) const {
  const bool moves = guard.after != guard.before;
  txn.IfValue(election_.key(), term_.value).IfValue(guard.key, guard.before);
  if (moves) txn.Put(guard.key, guard.after);
  const absl::Time deadline = absl::Now() + kLogRetryLimit;
  bool may_be_applied = false;  // Whether an earlier attempt may still be applied.
  while (true) {
    const absl::StatusOr<bool> applied = etcd_.Commit(txn);
    if (applied.ok() && *applied) return absl::OkStatus();
    if (applied.ok() || Etcd::IsRefusal(applied.status())) {
      // The transaction may have been applied by an earlier attempt, or by the attempt that filled
      // etcd.
      const absl::StatusOr<etcdserverpb::RangeResponse> now = Fetch(guard.key, "");
      if (!now.ok()) return now.status();
      if (moves && !now->kvs().empty() && now->kvs(0).value() == guard.after) {
        return absl::OkStatus();
      }
      if (applied.ok()) return absl::AbortedError("another api-server has taken over");
      return {
          may_be_applied ? absl::StatusCode::kUnavailable : absl::StatusCode::kResourceExhausted,
          applied.status().message()};
    }
    if (absl::Status term = election_.Check(term_); absl::IsAborted(term)) return term;
    if (absl::Now() > deadline) return absl::UnavailableError(applied.status().message());
    may_be_applied = true;
    absl::SleepFor(kLogRetry);
  }
}

absl::StatusOr<etcdserverpb::RangeResponse> EtcdLog::Fetch(const std::string& begin,
                                                           const std::string& end) const {
  const absl::Time deadline = absl::Now() + kLogRetryLimit;
  while (true) {
    absl::StatusOr<etcdserverpb::RangeResponse> found = etcd_.Range(begin, end);
    if (found.ok()) return found;
    if (Etcd::IsRefusal(found.status())) return absl::UnavailableError(found.status().message());
    if (absl::Status term = election_.Check(term_); absl::IsAborted(term)) return term;
    if (absl::Now() > deadline) return absl::UnavailableError(found.status().message());
    absl::SleepFor(kLogRetry);
  }
}

absl::StatusOr<std::optional<std::string>> EtcdLog::ReadValue(const std::string& key) const {
  const absl::StatusOr<etcdserverpb::RangeResponse> found = Fetch(key, "");
  if (!found.ok()) return found.status();
  if (found->kvs().empty()) return std::nullopt;
  return found->kvs(0).value();
}

absl::StatusOr<std::string> EtcdLog::ReadSlices(const std::string& folder, int64_t begin,
                                                int64_t end,
                                                std::vector<std::string>& damage) const {
  std::string bytes;
  for (int64_t count = kMinSlicesPerRead; begin < end;) {
    const int64_t until = std::min(end, begin + count);
    const auto page = Fetch(SliceKey(folder, begin), SliceKey(folder, until));
    if (!page.ok()) return page.status();
    const size_t size_before = bytes.size();
    for (const etcdserverpb::KeyValue& slice : page->kvs()) {
      if (slice.key() != SliceKey(folder, begin)) break;
      bytes += slice.value();
      ++begin;
    }
    if (begin < until) {
      damage.push_back(absl::StrCat("the key ", SliceKey(folder, begin), " is missing"));
      break;
    }
    // Small slices are read many at a time, and large ones few at a time.
    count = bytes.size() - size_before < kSliceBytes ? kMaxSlicesPerRead : kMinSlicesPerRead;
  }
  return bytes;
}

}  // namespace pinnace::api_server
