#include "services/api-server/journal/etcd/etcd_journal.h"

#include <mutex>
#include <thread>
#include <utility>

#include "libs/base/log.h"
#include "libs/base/sleep.h"
#include "libs/contracts/store_mark.h"
#include "services/api-server/journal/etcd/checkpointer.h"
#include "services/api-server/journal/etcd/compactor.h"
#include "services/api-server/journal/records.h"
#include "services/api-server/journal/threaded_journal.h"

namespace pinnace::api_server {
namespace {

constexpr int kTicksAfterFailedCheckpoint = 10;

storage::Leader CandidateAt(const ApiServerAddresses& addresses) {
  storage::Leader self;
  self.set_grpc_address(addresses.grpc);
  self.set_https_address(addresses.https);
  return self;
}

// Returns the addresses of `leader`, which are empty if it is null.
ApiServerAddresses AddressesOf(const storage::Leader* leader) {
  if (leader == nullptr) return {};
  return {.grpc = leader->grpc_address(), .https = leader->https_address()};
}

class EtcdStorage final : public Storage {
 public:
  EtcdStorage(EtcdOptions options, std::shared_ptr<StoreGuard> guard)
      : options_(std::move(options)),
        guard_(std::move(guard)),
        etcd_(options_.url.addresses, options_.credentials),
        election_(
            etcd_, options_.url.prefix + "/leader", CandidateAt(options_.own),
            [this](const storage::Leader* rival) { options_.on_rival(AddressesOf(rival)); },
            options_.guard.on_refusal),
        upkeep_([this](const std::stop_token& stop) { RunUpkeep(stop); }) {}

  absl::StatusOr<StoredState> Read(const std::stop_token& stop) override {
    std::optional<EtcdTerm> term = election_.AwaitTerm(stop);
    if (!term) return absl::CancelledError("the journal is closing");
    auto log =
        std::make_shared<const EtcdLog>(etcd_, election_, options_.url.prefix, *std::move(term));

    const std::lock_guard checkpoint_lock(checkpoint_mutex_);
    absl::StatusOr<EtcdContents> contents = log->ReadPointers();
    if (!contents.ok()) return contents.status();
    head_ = contents->head;
    if (absl::Status status = log->ReadRecords(head_.log_end(), *contents); !status.ok()) {
      return status;
    }

    const std::lock_guard lock(log_mutex_);
    log_ = std::move(log);
    StoredState stored{.state = {.cluster_id = head_.cluster_id(), .revision = head_.revision()},
                       .damage = std::move(contents->damage),
                       .needs_rebuild = head_.format() > 0 && head_.format() < kEtcdFormat};
    stored.state.rows = TakeRows(*contents->objects.mutable_records());
    stored.state.recent = TakeRows(*contents->changes.mutable_records());
    return stored;
  }

  absl::Status Rebuild(const JournalState& state, Former /*former*/) override {
    const CommitResult result = Replace(state);
    if (result.outcome == CommitResult::Outcome::kDurable) return absl::OkStatus();
    const std::string problem = absl::StrCat("cannot write ", name(), " anew: ", result.problem);
    return result.outcome == CommitResult::Outcome::kRefused
               ? absl::FailedPreconditionError(problem)
               : absl::UnavailableError(problem);
  }

  absl::Status BeginServing() override {
    Log(LogLevel::kInfo, "active, from revision ", head_.revision());
    return absl::OkStatus();
  }

  CommitResult Write(const JournalCommit& commit) override {
    storage::Records changes;
    for (const JournalChange& change : commit.changes) {
      AddRecord(*changes.mutable_records(), *change.object, change.removed);
    }
    Seal(changes);
    storage::Head next = NextHead(commit.cluster_id, commit.revision);
    const absl::Status status = log()->Append(head_, changes, next);
    return FinishWrite(status, std::move(next));
  }

  CommitResult Replace(const JournalState& state) override {
    storage::Records objects;
    for (const JournalRow& row : state.rows) AddRecord(*objects.mutable_records(), row);
    Seal(objects);
    storage::Head next = NextHead(state.cluster_id, state.revision);
    const std::lock_guard checkpoint_lock(checkpoint_mutex_);
    const absl::Status status = log()->Reset(objects, next);
    return FinishWrite(status, std::move(next));
  }

  std::string name() const override {
    return absl::StrCat("the store under ", options_.url.prefix, " in etcd");
  }

  bool shared() const override { return true; }

  absl::Status CheckCurrent() const override {
    const std::shared_ptr<const EtcdLog> loaded = log();
    return loaded ? election_.Check(loaded->term()) : election_.Check({});
  }

  void Resign() override { election_.Resign(); }

 private:
  std::shared_ptr<const EtcdLog> log() const {
    const std::lock_guard lock(log_mutex_);
    return log_;
  }

  storage::Head NextHead(const std::string& cluster_id, Revision revision) const {
    storage::Head next = head_;
    next.set_format(kEtcdFormat);
    next.set_term(log()->term().id);
    next.set_cluster_id(cluster_id);
    next.set_revision(revision);
    return next;
  }

  // Turns the outcome of a write into its result. A write that may have landed ends the term.
  CommitResult FinishWrite(const absl::Status& status, storage::Head next) {
    if (status.ok()) {
      head_ = std::move(next);
      return {};
    }
    if (absl::IsResourceExhausted(status)) {
      return {CommitResult::Outcome::kRefused, std::string(status.message())};
    }
    election_.End(log()->term());
    return {CommitResult::Outcome::kUnknown, std::string(status.message())};
  }

  // Runs the upkeep thread: an active api-server writes checkpoints and compacts, and a standby
  // follows the head.
  void RunUpkeep(const std::stop_token& stop) {
    Checkpointer checkpointer;
    Compactor compactor([this] { return etcd_.Compact(head_key()); }, *options_.metrics);
    int ticks_until_checkpoint = 0;
    while (SleepUnlessStopped(stop, options_.upkeep_period)) {
      if (!CheckCurrent().ok()) {
        FollowActiveServer();
        continue;
      }
      absl::StatusOr<bool> checkpointed = false;
      --ticks_until_checkpoint;
      if (ticks_until_checkpoint <= 0) {
        checkpointed = CheckpointIfDue(checkpointer);
        ticks_until_checkpoint = checkpointed.ok() ? 1 : kTicksAfterFailedCheckpoint;
      }
      compactor.Tick(checkpointed.value_or(false));
    }
  }

  absl::StatusOr<bool> CheckpointIfDue(Checkpointer& checkpointer) {
    const std::lock_guard checkpoint_lock(checkpoint_mutex_);
    if (!CheckCurrent().ok()) return false;
    absl::StatusOr<bool> checkpointed = checkpointer.Tick(*log());
    if (checkpointed.ok()) return checkpointed;
    const absl::Status& failure = checkpointed.status();
    if (absl::IsDataLoss(failure)) {
      // The term goes on, because this api-server's memory may hold the only sound copy.
      Log(LogLevel::kError, name(), " cannot be trusted: ", failure.message(),
          "; before this api-server stops, mend it with `pinnace snapshot save FILE` and "
          "`pinnace snapshot restore FILE`");
      return checkpointed;
    }
    Log(LogLevel::kWarning, "cannot tidy the log in etcd: ", failure.message());
    if (!absl::IsResourceExhausted(failure)) election_.End(log()->term());
    return checkpointed;
  }

  // Raises a standby's StoreMark to the head in etcd. A standby needs a mark too: it may be the
  // first to find an etcd that has been wiped.
  void FollowActiveServer() {
    const absl::StatusOr<etcdserverpb::KeyValue> seen = etcd_.Get(head_key());
    storage::Head head;
    if (!seen.ok() || !head.ParseFromString(seen->value()) || !IsIntact(head)) return;
    // A head that moves is being served, so the active api-server's StoreGuard has accepted the
    // store.
    const bool is_served = followed_revision_ > 0 && head.revision() > followed_revision_;
    if (is_served) {
      guard_->RaiseMark({head.revision(), head.cluster_id()});
      guard_->DropConsent();
    } else {
      guard_->RaiseMarkIfOwn({head.revision(), head.cluster_id()});
    }
    followed_revision_ = head.revision();
  }

  std::string head_key() const { return options_.url.prefix + "/head"; }

  const EtcdOptions options_;
  const std::shared_ptr<StoreGuard> guard_;
  Etcd etcd_;
  EtcdElection election_;
  storage::Head head_;              // Only the journal's thread uses this.
  Revision followed_revision_ = 0;  // Only the upkeep thread uses this.
  mutable std::mutex log_mutex_;
  std::shared_ptr<const EtcdLog> log_;  // The log of the term in which the state was last read.
  std::mutex checkpoint_mutex_;
  std::jthread upkeep_;  // The thread is the last member, so that it ends first.
};

}  // namespace

std::unique_ptr<Journal> OpenEtcdJournal(Executor& executor, EtcdOptions options) {
  auto guard = std::make_shared<StoreGuard>(options.guard, kEtcdMarkFile);
  auto storage = std::make_unique<EtcdStorage>(std::move(options), guard);
  return JournalOnThread(executor, std::move(storage), std::move(guard));
}

}  // namespace pinnace::api_server
