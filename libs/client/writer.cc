#include "libs/client/writer.h"

#include <algorithm>
#include <limits>
#include <utility>
#include <variant>

#include "libs/api/errors.h"
#include "libs/api/times.h"
#include "libs/api/well_known.h"
#include "libs/base/backoff.h"
#include "libs/base/log.h"
#include "pinnace/v1/lease.pb.h"

namespace pinnace {
namespace {

// With two, the server works on one batch while the other's commit is made durable.
constexpr int kMaxBatchesInFlight = 2;
// These keep the server's core from spending more than a few milliseconds on one caller.
constexpr size_t kMaxBatchWrites = 500;
constexpr size_t kMaxBatchBytes = size_t{768} * 1024;

constexpr Backoff kRaiseRetry{absl::Milliseconds(5), absl::Milliseconds(200)};
constexpr int32_t kMaxEpoch = std::numeric_limits<int32_t>::max();

size_t BodySize(const Write& write) {
  return std::visit(
      [](const auto& action) -> size_t {
        if constexpr (requires { action.bytes; }) return action.bytes.size();
        if constexpr (requires { action.json; }) return action.json.size();
        return 0;
      },
      write.action);
}

WriteResult NotSent() {
  return {.status = absl::UnavailableError("not sent: there is no connection to the api-server")};
}

}  // namespace

Writer::Writer(Environment env, Client& client, Informer& informer,
               std::optional<std::string> lease,
               std::map<std::string, std::string> lease_annotations)
    : env_(env),
      client_(client),
      informer_(informer),
      lease_(std::move(lease)),
      lease_annotations_(std::move(lease_annotations)) {
  informer_.OnConnectionChange([this] {
    if (lease_ && !epoch_ && !raising_) RaiseEpoch();
    UpdateReady();
  });
}

void Writer::OnReadyChange(Task handler) { ready_handlers_.push_back(std::move(handler)); }

void Writer::Submit(Write write, Done done) {
  if (!ready_) {
    if (done) env_.executor.Post([done = std::move(done)]() mutable { done(NotSent()); });
    return;
  }
  queue_.push_back({std::move(write), std::move(done)});
  FlushSoon();
}

void Writer::FlushSoon() {
  if (std::exchange(flush_posted_, true)) return;
  env_.executor.Post([this] {
    flush_posted_ = false;
    Flush();
  });
}

void Writer::Flush() {
  while (!queue_.empty() && batches_in_flight_ < kMaxBatchesInFlight) SendBatch();
}

void Writer::SendBatch() {
  WriteBatch batch{.return_objects = false};
  if (lease_ && epoch_) batch.fence = Fence{*lease_, *epoch_};
  std::vector<Done> callbacks;
  for (size_t bytes = 0; !queue_.empty() && callbacks.size() < kMaxBatchWrites;) {
    bytes += BodySize(queue_.front().write);
    if (bytes > kMaxBatchBytes && !callbacks.empty()) break;
    batch.advance_watches |= queue_.front().done != nullptr;
    batch.writes.push_back(std::move(queue_.front().write));
    callbacks.push_back(std::move(queue_.front().done));
    queue_.pop_front();
  }
  ++batches_in_flight_;
  writes_in_flight_ += callbacks.size();
  client_.Commit(std::move(batch), [this, epoch = epoch_, callbacks = std::move(callbacks)](
                                       absl::StatusOr<std::vector<WriteResult>> results) mutable {
    OnReply(epoch, std::move(callbacks), std::move(results));
  });
}

void Writer::OnReply(std::optional<int32_t> epoch, std::vector<Done> callbacks,
                     absl::StatusOr<std::vector<WriteResult>> reply) {
  --batches_in_flight_;
  writes_in_flight_ -= callbacks.size();
  const bool fenced = absl::IsFailedPrecondition(reply.status());
  std::vector<WriteResult> results =
      reply.ok() ? *std::move(reply)
                 : std::vector<WriteResult>(callbacks.size(), {.status = reply.status()});
  bool unknown = false;
  Revision revision = 0;
  for (const WriteResult& result : results) {
    unknown |= IsOutcomeUnknown(result.status);
    revision = std::max(revision, result.revision);
  }

  Task report = [callbacks = std::move(callbacks), results = std::move(results)]() mutable {
    for (size_t i = 0; i < callbacks.size(); ++i) {
      if (callbacks[i]) callbacks[i](results[i]);
    }
  };
  if (lease_ && (unknown || fenced) && epoch_ == epoch) {
    epoch_.reset();
    UpdateReady();
    RaiseEpoch();
  }
  if (lease_ && unknown && !epoch_) {
    after_raise_.push_back(std::move(report));
  } else {
    informer_.WhenAt(revision, std::move(report));
  }
  Flush();
}

void Writer::RaiseEpoch() {
  raising_ = true;
  client_.Get(kinds::kLease, {kSystemNamespace, lease_.value_or("")},
              [this](const absl::StatusOr<ObjectPtr>& lease) {
                if (lease.ok() || absl::IsNotFound(lease.status())) {
                  WriteLease(lease.value_or(nullptr));
                } else {
                  RetryRaise(lease.status());
                }
              });
}

// The write names the revision that it replaces, so an attempt that lands late does nothing.
void Writer::WriteLease(const ObjectPtr& current) {
  v1::Lease lease = current != nullptr ? current->As<v1::Lease>() : v1::Lease();
  lease.mutable_metadata()->set_namespace_(kSystemNamespace);
  lease.mutable_metadata()->set_name(lease_.value_or(""));
  for (const auto& [key, value] : lease_annotations_) {
    (*lease.mutable_metadata()->mutable_annotations())[key] = value;
  }
  v1::LeaseSpec& spec = *lease.mutable_spec();
  // A deleted lease must not bring an earlier epoch back.
  const int32_t epoch = std::max(spec.lease_transitions(), last_epoch_) % kMaxEpoch + 1;
  spec.set_lease_transitions(epoch);
  spec.set_holder_identity(lease.metadata().name());
  *spec.mutable_acquire_time() = ToMicroTimestamp(env_.clock.Now());

  WriteBatch batch{.return_objects = false, .advance_watches = true};
  batch.writes.push_back(current != nullptr ? Write::ToUpdate(lease) : Write::ToCreate(lease));
  client_.Commit(
      std::move(batch), [this, epoch](const absl::StatusOr<std::vector<WriteResult>>& results) {
        const absl::Status& status = results.ok() ? results->front().status : results.status();
        if (!status.ok()) return RetryRaise(status);
        informer_.WhenAt(results->front().revision, [this, epoch] { OnRaised(epoch); });
      });
}

void Writer::OnRaised(int32_t epoch) {
  raising_ = false;
  raise_failures_ = 0;
  epoch_ = last_epoch_ = epoch;
  UpdateReady();
  for (Task& report : std::exchange(after_raise_, {})) report();
}

void Writer::RetryRaise(const absl::Status& why) {
  Log(LogLevel::kDebug, "cannot raise the epoch yet: ", why.message());
  raise_retry_ =
      env_.executor.RunAfter(kRaiseRetry.After(++raise_failures_), [this] { RaiseEpoch(); });
}

void Writer::UpdateReady() {
  const bool ready = informer_.connected() && (!lease_ || epoch_);
  if (std::exchange(ready_, ready) == ready) return;
  for (Task& handler : ready_handlers_) handler();
  if (ready) return;
  for (Queued& unsent : std::exchange(queue_, {})) {
    if (unsent.done) unsent.done(NotSent());
  }
}

}  // namespace pinnace
