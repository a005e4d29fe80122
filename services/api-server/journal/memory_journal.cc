#include "services/api-server/journal/memory_journal.h"

#include <utility>

#include "libs/base/log.h"
#include "libs/object/custom_kinds.h"

namespace pinnace::api_server {
namespace {

constexpr char kFullMemoryDisk[] = "the disk is full: free some space and try again";

}  // namespace

const ObjectTable& MemoryDisk::objects(const Kind& kind) const {
  static const ObjectTable kEmpty;
  const auto table = tables_.find(&kind);
  return table == tables_.end() ? kEmpty : table->second;
}

JournalState MemoryDisk::Read() const {
  JournalState state{.cluster_id = cluster_id_, .revision = revision_, .rows = unknown_rows_};
  for (const auto& [kind, table] : tables_) {
    for (const auto& [key, object] : table) {
      state.rows.push_back({object->kind().QualifiedPlural(), key, object->bytes()});
    }
  }
  return state;
}

void MemoryDisk::Write(const JournalCommit& commit) {
  cluster_id_ = commit.cluster_id;
  for (const auto& [object, removed, replaces] : commit.changes) {
    ObjectTable& table = tables_[&object->kind()];
    ObjectPtr before;
    if (removed) {
      before = table.Remove(object->ns(), object->name());
    } else {
      before = table.Put(object);
    }
    if (replaces != (before ? before->revision() : 0)) {
      Die(absl::StrCat("a change to ", object->name(), " replaces a version that is not stored"));
    }
    revision_ = object->revision();
    for (const Observer& observer : observers_) observer(before, removed ? nullptr : object);
  }
  revision_ = commit.revision;
}

void MemoryDisk::Replace(const JournalState& state) {
  cluster_id_ = state.cluster_id;
  revision_ = state.revision;
  tables_.clear();
  unknown_rows_.clear();
  for (const JournalRow& row : state.rows) {
    if (const Kind* kind = FindKindOfStored(row.kind, row.bytes)) {
      tables_[kind].Put(Object::FromBytes(*kind, row.bytes));
    } else {
      unknown_rows_.push_back(row);
    }
  }
}

void MemoryJournal::Load(Loaded done) {
  reply_ = env_.executor.RunAfter(latency_, [this, done = std::move(done)]() mutable {
    if (fault_ == Fault::kOffline) {
      done(absl::UnavailableError("the disk is offline"));
    } else {
      done(disk_.Read());
    }
  });
}

void MemoryJournal::Commit(JournalCommit commit, Committed done) {
  ++commits_;
  Send([this, commit = std::move(commit)] { disk_.Write(commit); }, std::move(done));
}

void MemoryJournal::Replace(JournalState state, Committed done) {
  Send([this, state = std::move(state)] { disk_.Replace(state); }, std::move(done));
}

absl::Status MemoryJournal::CheckRoom() {
  return fault_ == Fault::kNearlyFull ? absl::ResourceExhaustedError(kFullMemoryDisk)
                                      : absl::OkStatus();
}

void MemoryJournal::Send(Task write, Committed done) {
  auto land_and_reply = [this, write = std::move(write), done = std::move(done)]() mutable {
    CommitResult result = Land(write);
    auto reply = [result = std::move(result), done = std::move(done)]() mutable {
      done(std::move(result));
    };
    reply_ = env_.executor.RunAfter(latency_ / 2, std::move(reply));
  };
  landing_ = env_.executor.RunAfter(latency_ / 2, std::move(land_and_reply));
}

CommitResult MemoryJournal::Land(Task& write) {
  const bool works = fault_ == Fault::kNone || fault_ == Fault::kNearlyFull;
  if (works || fault_ == Fault::kLoseReply) write();
  if (works) return {};
  if (fault_ == Fault::kFull) return {CommitResult::Outcome::kRefused, kFullMemoryDisk};
  return {CommitResult::Outcome::kUnknown, "the disk did not answer"};
}

}  // namespace pinnace::api_server
