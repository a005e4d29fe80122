#include "services/api-server/store/store.h"

#include <optional>
#include <set>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/base/backoff.h"
#include "libs/base/log.h"
#include "libs/object/custom_kinds.h"
#include "libs/object/errors.h"
#include "libs/object/kind_set.h"
#include "services/api-server/journal/repairable_journal.h"

namespace pinnace::api_server {
namespace {

constexpr Backoff kLoadBackoff{absl::Milliseconds(100), absl::Seconds(2)};
constexpr absl::Duration kJournalCheckPeriod = absl::Milliseconds(100);

absl::Status RefusedByStorage(absl::string_view problem) {
  return ApiError(absl::StatusCode::kResourceExhausted,
                  absl::StrCat(problem, " (nothing was written)"),
                  {.reason = "InsufficientStorage", .http_code = 507});
}

absl::Status StatusOfCommit(const CommitResult& result) {
  if (result.outcome == CommitResult::Outcome::kDurable) return absl::OkStatus();
  if (result.outcome == CommitResult::Outcome::kRefused) return RefusedByStorage(result.problem);
  return absl::UnavailableError(
      absl::StrCat("storage failed, and the outcome of writes is unknown: ", result.problem));
}

std::vector<JournalRow> RowsOfTables(const KindMap<ObjectTable>& tables) {
  std::vector<JournalRow> rows;
  for (const auto& [kind, table] : tables) {
    for (const auto& [key, object] : table) {
      rows.push_back({kind.QualifiedPlural(), object->key(), object->bytes()});
    }
  }
  return rows;
}

}  // namespace

const Change* Store::Group::Find(const Key& key) const {
  if (changes.empty()) return nullptr;
  const auto found = last_change.find(key);
  return found == last_change.end() ? nullptr : &changes[found->second];
}

Store::Store(Environment env, Journal& journal, Listener& listener)
    : env_(env),
      journal_(journal),
      listener_(listener),
      time_commit_(env.metrics.NewHistogram(
          {"commit_duration_seconds", "Making one group of writes durable."})) {
  for (const Kind* kind : BuiltInKinds()) tables_[*kind] = ObjectTable();
  // A journal that finds its files damaged can write them anew from what is in memory.
  if (auto* repairable = dynamic_cast<RepairableJournal*>(&journal)) {
    repairable->RepairFrom(lifetime_.Guard([this](std::optional<JournalState>& state) {
      if (loading_ || !load_error_.ok()) return;
      // The journal may have raised its StoreMark to a pending revision already, and the repaired
      // store must not be behind that mark.
      state = {cluster_id_, latest_revision_, RowsOfTables(tables_)};
    }));
  }
  Load();
}

absl::Status Store::CheckCurrent() const {
  const absl::Status journal_status = journal_.CheckCurrent();
  if (loaded_ && journal_status.ok()) return absl::OkStatus();
  if (!load_error_.ok() && !absl::IsAborted(load_error_)) {
    return NotServingError(
        absl::StrCat("the api-server cannot load its state: ", load_error_.message()));
  }
  if (!journal_status.ok()) return NotServingError(journal_status.message());
  return NotServingError("the api-server is loading its state");
}

absl::Status Store::CheckRoom() {
  const absl::Status room = journal_.CheckRoom();
  return room.ok() ? room : RefusedByStorage(room.message());
}

void Store::Load() {
  if (loading_) return;
  loading_ = true;
  for (auto& [kind, table] : tables_) table = ObjectTable();
  journal_.Load(lifetime_.Guard([this](absl::StatusOr<JournalState> state) {
    loading_ = false;
    load_error_ = state.status();
    if (state.ok()) {
      OnLoad(*std::move(state));
    } else {
      OnLoadFailed();
    }
  }));
}

void Store::OnLoadFailed() {
  const absl::string_view message = load_error_.message();
  const absl::string_view first_line = message.substr(0, message.find('\n'));
  Log(LogLevel::kError, "cannot load the cluster's state: ", first_line);
  ++load_failures_;
  load_retry_ = env_.executor.RunAfter(kLoadBackoff.After(load_failures_), [this] { Load(); });
}

void Store::OnLoad(JournalState state) {
  const std::vector<Change> recent = InstallRows(state);
  cluster_id_ = state.cluster_id.empty() ? env_.random.Uuid() : state.cluster_id;
  revision_ = state.revision;
  latest_revision_ = state.revision;
  load_failures_ = 0;
  loaded_ = true;
  if (journal_.shared()) {
    next_journal_check_ =
        env_.executor.RunAfter(kJournalCheckPeriod, [this] { CheckSharedJournal(); });
  }
  listener_.OnLoaded(recent);
}

std::vector<Change> Store::InstallRows(JournalState& state) {
  std::set<std::string> unknown_kinds;
  // Returns the row's object, or null if its kind is unknown.
  const auto take_object = [&](JournalRow& row) -> ObjectPtr {
    if (const Kind* kind = FindKindOfStored(row.kind, row.bytes)) {
      return Object::FromBytes(*kind, std::move(row.bytes));
    }
    if (unknown_kinds.insert(row.kind).second) {
      Log(LogLevel::kWarning, "this version does not serve ", row.kind, "; they stay in storage");
    }
    return nullptr;
  };
  for (JournalRow& row : state.rows) {
    if (ObjectPtr object = take_object(row)) Install({.object = std::move(object)});
  }
  std::vector<Change> recent;
  for (JournalRow& row : state.recent) {
    const ObjectPtr object = take_object(row);
    if (!object) continue;
    const ObjectPtr before = objects(object->kind()).Find(row.key);
    recent.push_back({.before = before, .object = object, .removed = row.removed});
    Install(recent.back());
  }
  return recent;
}

void Store::Unload(const absl::Status& why) {
  next_journal_check_.Cancel();
  if (!loaded_) return;
  loaded_ = false;
  listener_.OnUnloaded(why);
}

void Store::CheckSharedJournal() {
  next_journal_check_ =
      env_.executor.RunAfter(kJournalCheckPeriod, [this] { CheckSharedJournal(); });
  const absl::Status journal_status = journal_.CheckCurrent();
  if (journal_status.ok()) return;
  const absl::Status why = NotServingError(journal_status.message());
  // If a commit is pending, it is about to fail, and that failure unloads the store.
  const bool has_pending_changes = latest_revision_ != revision_;
  if (absl::IsAborted(journal_status) && !has_pending_changes) {
    Unload(why);
    Load();
  } else {
    listener_.OnMaybeStale(why);
  }
}

void Store::Replace(JournalState state, Waiter done) {
  Unload(NotServingError("the cluster is being restored from a snapshot"));
  WhenDurable([this, state = std::move(state),
               done = std::move(done)](const absl::Status& pending) mutable {
    // A pending write that was refused leaves memory as it is, and so does not hinder a restore.
    if (!pending.ok() && (loading_ || journal_.shared())) {
      Load();
      done(pending);
      return;
    }
    auto on_replaced = [this, done = std::move(done)](const CommitResult& result) mutable {
      OnReplaced(result, std::move(done));
    };
    journal_.Replace(std::move(state), lifetime_.Guard(std::move(on_replaced)));
  });
}

void Store::OnReplaced(const CommitResult& result, Waiter done) {
  if (result.outcome == CommitResult::Outcome::kRefused && !journal_.shared()) {
    // Nothing has changed, and memory may hold the only sound copy.
    loaded_ = true;
    listener_.OnLoaded(/*recent=*/{});
  } else {
    Load();
  }
  done(StatusOfCommit(result));
}

ObjectPtr Store::Latest(const Kind& kind, absl::string_view ns, absl::string_view name) const {
  const Group::Key key(&kind, ns, name);
  for (const Group* group : {&staged_, &committing_}) {
    if (const Change* change = group->Find(key)) return change->after();
  }
  return objects(kind).Find(ns, name);
}

ObjectPtr Store::Put(const Kind& kind, absl::string_view bytes, ObjectPtr before) {
  ++latest_revision_;
  return Stage({.before = std::move(before), .object = AtRevision(kind, bytes, latest_revision_)});
}

ObjectPtr Store::Remove(ObjectPtr before) {
  ++latest_revision_;
  ObjectPtr last = AtRevision(before->kind(), before->bytes(), latest_revision_);
  return Stage({.before = std::move(before), .object = std::move(last), .removed = true});
}

ObjectPtr Store::Stage(Change change) {
  if (staged_.changes.empty() && committing_.changes.empty()) {
    // The commit is posted, so that the writes that have already arrived share it.
    env_.executor.Post(lifetime_.Guard([this] { StartCommit(); }));
  }
  listener_.OnLatestChange(change.before, change.after());
  ObjectPtr object = change.object;
  staged_.last_change[{&object->kind(), object->ns(), object->name()}] = staged_.changes.size();
  staged_.changes.push_back(std::move(change));
  return object;
}

void Store::WhenDurable(Waiter waiter) {
  Group& last = staged_.changes.empty() ? committing_ : staged_;
  if (!last.changes.empty()) {
    last.waiters.push_back(std::move(waiter));
    return;
  }
  env_.executor.Post(
      lifetime_.Guard([waiter = std::move(waiter)]() mutable { waiter(absl::OkStatus()); }));
}

void Store::StartCommit() {
  if (staged_.changes.empty() || !committing_.changes.empty()) return;
  committing_ = std::exchange(staged_, {});
  JournalCommit commit{.cluster_id = cluster_id_, .revision = latest_revision_};
  commit.changes.reserve(committing_.changes.size());
  for (const auto& [before, object, removed] : committing_.changes) {
    const Revision replaces = before ? before->revision() : 0;
    commit.changes.push_back({object, removed, replaces});
  }
  auto on_result = [this, start = env_.clock.Now()](const CommitResult& result) {
    time_commit_(env_.clock.Now() - start);
    if (result.outcome == CommitResult::Outcome::kDurable) {
      OnDurable();
    } else {
      OnFailure(result);
    }
  };
  journal_.Commit(std::move(commit), lifetime_.Guard(on_result));
}

void Store::OnDurable() {
  Group durable = std::exchange(committing_, {});
  StartCommit();
  if (last_commit_refused_) Log(LogLevel::kInfo, "storage accepts writes again");
  last_commit_refused_ = false;

  for (const Change& change : durable.changes) Install(change);
  revision_ = durable.changes.back().revision();
  listener_.OnChanges(durable.changes);
  for (Waiter& waiter : durable.waiters) waiter(absl::OkStatus());
}

void Store::Install(const Change& change) {
  const ObjectPtr& object = change.object;
  ObjectTable& table = tables_[object->kind()];
  if (change.removed) {
    table.Remove(object->ns(), object->name());
  } else {
    table.Put(object);
  }
}

void Store::OnFailure(const CommitResult& result) {
  // The staged changes rest on the failed ones, so they are dropped too.
  Group failed = std::exchange(committing_, {});
  Group staged = std::exchange(staged_, {});
  latest_revision_ = revision_;
  TakeBack(staged);
  TakeBack(failed);

  const absl::Status error = StatusOfCommit(result);
  const bool refused = result.outcome == CommitResult::Outcome::kRefused;
  const bool is_repeated_refusal = refused && last_commit_refused_;
  if (!is_repeated_refusal) Log(LogLevel::kError, error.message());
  last_commit_refused_ = refused;
  if (!refused) {
    Unload(error);
    Load();
  }
  for (Waiter& waiter : failed.waiters) waiter(error);
  for (Waiter& waiter : staged.waiters) waiter(error);
}

void Store::TakeBack(const Group& group) {
  for (auto change = group.changes.rbegin(); change != group.changes.rend(); ++change) {
    listener_.OnLatestChange(change->after(), change->before);
  }
}

}  // namespace pinnace::api_server
