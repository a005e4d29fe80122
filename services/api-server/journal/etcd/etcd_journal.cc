#include "services/api-server/journal/etcd/etcd_journal.h"

#include <mutex>
#include <thread>
#include <utility>

#include "libs/base/log.h"
#include "libs/base/sleep.h"
#include "services/api-server/journal/etcd/checkpointer.h"
#include "services/api-server/journal/records.h"
#include "services/api-server/journal/storage.h"

namespace pinnace {
namespace {

constexpr int kTicksAfterFailedUpkeep = 10;

storage::Leader CandidateAt(const ApiServerAddresses& addresses) {
  storage::Leader self;
  self.set_grpc_address(addresses.grpc);
  self.set_https_address(addresses.https);
  return self;
}

class EtcdStorage final : public Storage {
 public:
  explicit EtcdStorage(EtcdOptions options)
      : options_(std::move(options)),
        etcd_(options_.url.addresses, options_.credentials),
        election_(etcd_, options_.url.prefix + "/leader", CandidateAt(options_.own),
                  [this](const storage::Leader* rival) {
                    options_.on_rival(
                        rival == nullptr
                            ? ApiServerAddresses()
                            : ApiServerAddresses{rival->grpc_address(), rival->https_address()});
                  }),
        upkeep_([this](const std::stop_token& stop) { KeepUp(stop); }) {}

  absl::StatusOr<JournalState> Read(const std::stop_token& stop) override {
    std::optional<EtcdTerm> term = election_.AwaitTerm(stop);
    if (!term) return absl::CancelledError("the journal is closing");
    auto log =
        std::make_shared<const EtcdLog>(etcd_, election_, options_.url.prefix, *std::move(term));

    const std::lock_guard checkpoint_lock(checkpoint_mutex_);
    const absl::StatusOr<storage::Head> head = log->ReadHead();
    if (!head.ok()) return head.status();
    const absl::StatusOr<storage::Checkpoint> checkpoint = log->ReadCheckpoint();
    if (!checkpoint.ok()) return checkpoint.status();
    storage::Records objects;
    storage::Records changes;
    absl::Status status = log->ReadObjects(*checkpoint, objects);
    if (status.ok()) status = log->ReadLog(checkpoint->log_begin(), head->log_end(), changes);
    if (!status.ok()) return status;

    Log(LogLevel::kInfo, "active, from revision ", head->revision());
    head_ = *head;
    const std::lock_guard lock(log_mutex_);
    log_ = std::move(log);
    return JournalState{head->cluster_id(), head->revision(), TakeRows(*objects.mutable_records()),
                        TakeRows(*changes.mutable_records())};
  }

  CommitResult Write(const JournalCommit& commit) override {
    storage::Records changes;
    for (const JournalChange& change : commit.changes)
      AddRecord(*changes.mutable_records(), *change.object, change.removed);
    storage::Head next = NextHead(commit.cluster_id, commit.revision);
    const absl::Status status = log()->Append(head_, changes, next);
    return Conclude(status, std::move(next));
  }

  CommitResult Replace(const JournalState& state) override {
    storage::Records objects;
    for (const JournalRow& row : state.rows) AddRecord(*objects.mutable_records(), row);
    const storage::Head next = NextHead(state.cluster_id, state.revision);
    const std::lock_guard checkpoint_lock(checkpoint_mutex_);
    const absl::StatusOr<storage::Checkpoint> former = log()->ReadCheckpoint();
    if (!former.ok()) return Conclude(former.status(), next);
    return Conclude(
        log()->ReplaceCheckpoint(*former, objects, next.log_end(), log()->ToSetHead(next)), next);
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

  CommitResult Conclude(const absl::Status& status, storage::Head next) {
    if (status.ok()) {
      head_ = std::move(next);
      return {};
    }
    if (absl::IsResourceExhausted(status))
      return {CommitResult::Outcome::kRefused,
              absl::StrCat(status.message(),
                           "; etcd needs a larger quota, and then `etcdctl alarm disarm`")};
    election_.End(log()->term());
    return {CommitResult::Outcome::kUnknown, std::string(status.message())};
  }

  void KeepUp(const std::stop_token& stop) {
    Checkpointer checkpointer(etcd_);
    for (int ticks = 1; SleepUnlessStopped(stop, ticks * options_.upkeep_period);) {
      const std::lock_guard checkpoint_lock(checkpoint_mutex_);
      if (!CheckCurrent().ok()) continue;
      const absl::Status status = checkpointer.Tick(*log());
      ticks = status.ok() ? 1 : kTicksAfterFailedUpkeep;
      if (status.ok()) continue;
      Log(LogLevel::kWarning, "cannot tidy the log in etcd: ", status.message());
      if (!absl::IsResourceExhausted(status)) election_.End(log()->term());
    }
  }

  const EtcdOptions options_;
  Etcd etcd_;
  EtcdElection election_;
  storage::Head head_;  // The journal's thread's own.
  mutable std::mutex log_mutex_;
  std::shared_ptr<const EtcdLog> log_;  // Of the term in which the state was last read.
  std::mutex checkpoint_mutex_;
  std::jthread upkeep_;  // Last, so that it ends first.
};

}  // namespace

std::unique_ptr<Journal> OpenEtcdJournal(Executor& executor, EtcdOptions options) {
  return JournalOnThread(executor, std::make_unique<EtcdStorage>(std::move(options)));
}

}  // namespace pinnace
