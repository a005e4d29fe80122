#include "services/api-server/store/store.h"

#include <set>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/base/backoff.h"
#include "libs/base/log.h"
#include "libs/object/errors.h"
#include "libs/object/kind_set.h"
#include "services/api-server/journal/mendable_journal.h"

namespace pinnace::api_server {
namespace {

constexpr Backoff kLoadBackoff{absl::Milliseconds(100), absl::Seconds(2)};
constexpr absl::Duration kCheckPeriod = absl::Milliseconds(100);

absl::Status RefusedByStorage(absl::string_view problem) {
  return ApiError(absl::StatusCode::kResourceExhausted,
                  absl::StrCat(problem, " (nothing was written)"),
                  {.reason = "InsufficientStorage", .http_code = 507});
}

absl::Status CommitError(const CommitResult& result) {
  if (result.outcome == CommitResult::Outcome::kRefused) return RefusedByStorage(result.problem);
  return absl::UnavailableError(
      absl::StrCat("storage failed, and the outcome of writes is unknown: ", result.problem));
}

std::vector<JournalRow> RowsOfTables(const std::vector<ObjectTable>& tables) {
  std::vector<JournalRow> rows;
  for (const ObjectTable& table : tables) {
    for (const auto& [key, object] : table) {
      rows.push_back({object->kind().QualifiedPlural(), object->key(), object->bytes()});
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
  if (auto* mendable = dynamic_cast<MendableJournal*>(&journal)) {
    mendable->MendFrom(lifetime_.Guard([this](std::optional<JournalState>& state) {
      if (loading_ || !load_error_.ok()) return;
      // The journal may have marked a pending revision already, and must not fall behind it.
      state = {cluster_id_, latest_revision_, RowsOfTables(tables_)};
    }));
  }
  Load();
}

absl::Status Store::CheckCurrent() const {
  absl::Status standing = journal_.CheckCurrent();
  if (loaded_ && standing.ok()) return standing;
  if (!load_error_.ok() && !absl::IsAborted(load_error_)) {
    return NotServingError(
        absl::StrCat("the api-server cannot load its state: ", load_error_.message()));
  }
  return NotServingError(standing.ok() ? "the api-server is loading its state"
                                       : standing.message());
}

absl::Status Store::CheckRoom() {
  const absl::Status room = journal_.CheckRoom();
  return room.ok() ? room : RefusedByStorage(room.message());
}

void Store::Load() {
  if (std::exchange(loading_, true)) return;
  tables_.assign(BuiltInKinds().size() + 1, {});
  journal_.Load(
      lifetime_.Guard([this](absl::StatusOr<JournalState> state) { OnLoad(std::move(state)); }));
}

void Store::OnLoad(absl::StatusOr<JournalState> state) {
  loading_ = false;
  load_error_ = state.status();
  if (!state.ok()) {
    const absl::string_view message = state.status().message();
    const absl::string_view first_line = message.substr(0, message.find('\n'));
    Log(LogLevel::kError, "cannot load the cluster's state: ", first_line);
    load_retry_ = env_.executor.RunAfter(kLoadBackoff.After(++load_failures_), [this] { Load(); });
    return;
  }
  std::set<std::string> unknown_kinds;
  const auto object_of = [&unknown_kinds](JournalRow& row) -> ObjectPtr {
    if (const Kind* kind = BuiltInKinds().FindByQualifiedPlural(row.kind)) {
      return Object::FromBytes(*kind, std::move(row.bytes));
    }
    if (unknown_kinds.insert(row.kind).second) {
      Log(LogLevel::kWarning, "this version does not serve ", row.kind, "; they stay in storage");
    }
    return nullptr;
  };
  for (JournalRow& row : state->rows) {
    if (ObjectPtr object = object_of(row)) Install({.object = std::move(object)});
  }
  std::vector<Change> recent;
  for (JournalRow& row : state->recent) {
    const ObjectPtr object = object_of(row);
    if (!object) continue;
    Install(
        recent.emplace_back(Change{objects(object->kind()).Find(row.key), object, row.removed}));
  }
  cluster_id_ = state->cluster_id.empty() ? env_.random.Uuid() : state->cluster_id;
  revision_ = latest_revision_ = state->revision;
  load_failures_ = 0;
  loaded_ = true;
  if (journal_.shared()) {
    next_check_ = env_.executor.RunAfter(kCheckPeriod, [this] { FollowJournal(); });
  }
  listener_.OnLoaded(recent);
}

void Store::Unload(const absl::Status& why) {
  next_check_.Cancel();
  if (std::exchange(loaded_, false)) listener_.OnUnloaded(why);
}

void Store::FollowJournal() {
  next_check_ = env_.executor.RunAfter(kCheckPeriod, [this] { FollowJournal(); });
  const absl::Status standing = journal_.CheckCurrent();
  if (standing.ok()) return;
  // A commit that is under way is about to fail, which has the same effect.
  if (absl::IsAborted(standing) && latest_revision_ == revision_) {
    Unload(NotServingError(standing.message()));
    return Load();
  }
  listener_.OnDoubt(NotServingError(standing.message()));
}

void Store::Install(const Change& change) {
  const ObjectPtr& object = change.object;
  ObjectTable& table = tables_[object->kind().number];
  change.removed ? table.Remove(object->ns(), object->name()) : table.Put(object);
}

void Store::Replace(JournalState state, Waiter done) {
  Unload(NotServingError("the cluster is being restored from a snapshot"));
  WhenDurable([this, state = std::move(state),
               done = std::move(done)](const absl::Status& pending) mutable {
    // A pending write that was refused leaves memory as it is, and so does not hinder a restore.
    if (!pending.ok() && (loading_ || journal_.shared())) {
      Load();
      return done(pending);
    }
    journal_.Replace(
        std::move(state),
        lifetime_.Guard([this, done = std::move(done)](const CommitResult& result) mutable {
          if (result.outcome == CommitResult::Outcome::kRefused && !journal_.shared()) {
            // Nothing has changed, and memory may hold the only sound copy.
            loaded_ = true;
            listener_.OnLoaded({});
          } else {
            Load();
          }
          done(result.outcome == CommitResult::Outcome::kDurable ? absl::OkStatus()
                                                                 : CommitError(result));
        }));
  });
}

ObjectPtr Store::Latest(const Kind& kind, absl::string_view ns, absl::string_view name) const {
  const Group::Key key(kind.number, ns, name);
  for (const Group* group : {&staged_, &committing_}) {
    if (const Change* change = group->Find(key)) return change->removed ? nullptr : change->object;
  }
  return objects(kind).Find(ns, name);
}

ObjectPtr Store::Put(const Kind& kind, absl::string_view bytes, ObjectPtr before) {
  return Stage({std::move(before), AtRevision(kind, bytes, ++latest_revision_)});
}

ObjectPtr Store::Remove(ObjectPtr before) {
  ObjectPtr last = AtRevision(before->kind(), before->bytes(), ++latest_revision_);
  return Stage({std::move(before), std::move(last), /*removed=*/true});
}

ObjectPtr Store::Stage(Change change) {
  if (staged_.changes.empty() && committing_.changes.empty()) {
    // Posted, so that the writes that have already arrived share the commit.
    env_.executor.Post(lifetime_.Guard([this] { StartCommit(); }));
  }
  listener_.OnLatestChange(change.before, change.removed ? nullptr : change.object);
  const Object& object = *change.object;
  staged_.last_change[{object.kind().number, object.ns(), object.name()}] = staged_.changes.size();
  return staged_.changes.emplace_back(std::move(change)).object;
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
    commit.changes.push_back({object, removed, before ? before->revision() : 0});
  }
  journal_.Commit(std::move(commit),
                  lifetime_.Guard([this, start = env_.clock.Now()](const CommitResult& result) {
                    time_commit_(env_.clock.Now() - start);
                    result.outcome == CommitResult::Outcome::kDurable ? OnDurable()
                                                                      : OnFailure(result);
                  }));
}

void Store::OnDurable() {
  Group done = std::exchange(committing_, {});
  StartCommit();
  if (std::exchange(full_, false)) Log(LogLevel::kInfo, "storage accepts writes again");

  for (const Change& change : done.changes) Install(change);
  revision_ = done.changes.back().revision();
  listener_.OnChanges(done.changes);
  for (Waiter& waiter : done.waiters) waiter(absl::OkStatus());
}

void Store::OnFailure(const CommitResult& result) {
  // The staged changes rest on the failed ones, so they go too.
  Group lost[] = {std::exchange(committing_, {}), std::exchange(staged_, {})};
  latest_revision_ = revision_;
  for (const Group* group : {&lost[1], &lost[0]}) {
    for (auto change = group->changes.rbegin(); change != group->changes.rend(); ++change) {
      listener_.OnLatestChange(change->removed ? nullptr : change->object, change->before);
    }
  }

  const absl::Status error = CommitError(result);
  const bool refused = result.outcome == CommitResult::Outcome::kRefused;
  if (!refused || !full_) Log(LogLevel::kError, error.message());
  full_ = refused;
  if (!refused) {
    Unload(error);
    Load();
  }
  for (Group& group : lost) {
    for (Waiter& waiter : group.waiters) waiter(error);
  }
}

}  // namespace pinnace::api_server
