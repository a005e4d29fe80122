#include "libs/client/writer.h"

#include <algorithm>
#include <utility>
#include <variant>

#include "libs/object/errors.h"

namespace pinnace {
namespace {

// With two batches in flight, the server works on one while the other's commit is made durable.
constexpr int kMaxBatchesInFlight = 2;
// The limits of a batch keep the server's core from spending more than a few milliseconds on one
// caller.
constexpr size_t kMaxBatchWrites = 500;
constexpr size_t kMaxBatchBytes = size_t{768} * 1024;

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
               std::optional<LeaseOptions> lease)
    : env_(env),
      client_(client),
      informer_(informer),
      time_batch_(
          env.metrics.NewHistogram({"write_batch_duration_seconds",
                                    "From sending writes to the api-server until its answer."})) {
  if (lease) {
    lease_.emplace(env, client, informer, *std::move(lease), [this] { OnEpochChange(); });
  }
  informer_.OnConnectionChange([this] { UpdateReady(); });
}

void Writer::OnReadyChange(Task handler) { ready_handlers_.push_back(std::move(handler)); }

void Writer::Submit(Write write, Done done) {
  if (!ready_) {
    if (done) {
      env_.executor.Post([done = std::move(done)]() mutable { done(NotSent()); });
    }
    return;
  }
  queue_.push_back({std::move(write), std::move(done)});
  FlushSoon();
}

void Writer::FlushSoon() {
  if (flush_posted_) return;
  flush_posted_ = true;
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
  if (const std::optional<int32_t> current = epoch()) batch.fence = Fence{lease_->name(), *current};
  std::vector<Done> callbacks;
  size_t bytes = 0;
  while (!queue_.empty() && callbacks.size() < kMaxBatchWrites) {
    bytes += BodySize(queue_.front().write);
    if (bytes > kMaxBatchBytes && !callbacks.empty()) break;
    batch.advance_watches |= queue_.front().done != nullptr;
    batch.writes.push_back(std::move(queue_.front().write));
    callbacks.push_back(std::move(queue_.front().done));
    queue_.pop_front();
  }
  ++batches_in_flight_;
  writes_in_flight_ += callbacks.size();
  auto on_reply =
      [this, sent_at = env_.clock.Now(), sent_epoch = epoch(),
       callbacks = std::move(callbacks)](absl::StatusOr<std::vector<WriteResult>> results) mutable {
        time_batch_(env_.clock.Now() - sent_at);
        OnReply(sent_epoch, std::move(callbacks), std::move(results));
      };
  client_.Commit(std::move(batch), std::move(on_reply));
}

void Writer::OnReply(std::optional<int32_t> sent_epoch, std::vector<Done> callbacks,
                     absl::StatusOr<std::vector<WriteResult>> reply) {
  --batches_in_flight_;
  writes_in_flight_ -= callbacks.size();
  const bool fenced = absl::IsFailedPrecondition(reply.status());
  std::vector<WriteResult> results =
      reply.ok() ? *std::move(reply)
                 : std::vector<WriteResult>(callbacks.size(), {.status = reply.status()});
  bool outcome_unknown = false;
  Revision revision = 0;
  for (const WriteResult& result : results) {
    outcome_unknown |= IsOutcomeUnknown(result.status);
    revision = std::max(revision, result.revision);
  }

  Task report = [callbacks = std::move(callbacks), results = std::move(results)]() mutable {
    for (size_t i = 0; i < callbacks.size(); ++i) {
      if (callbacks[i]) callbacks[i](results[i]);
    }
  };
  // If the epoch has changed since the batch was sent, the batch is fenced off already.
  if (lease_ && (outcome_unknown || fenced) && epoch() == sent_epoch) lease_->Raise();
  if (lease_ && outcome_unknown && !epoch()) {
    reports_awaiting_epoch_.push_back(std::move(report));
  } else {
    informer_.WhenAt(revision, std::move(report));
  }
  Flush();
}

void Writer::OnEpochChange() {
  UpdateReady();
  if (!epoch()) return;
  std::vector<Task> reports = std::exchange(reports_awaiting_epoch_, {});
  for (Task& report : reports) report();
}

void Writer::UpdateReady() {
  const bool ready = informer_.connected() && (!lease_ || epoch());
  if (ready == ready_) return;
  ready_ = ready;
  for (Task& handler : ready_handlers_) handler();
  if (ready) return;
  std::deque<Queued> unsent = std::exchange(queue_, {});
  for (Queued& queued : unsent) {
    if (queued.done) queued.done(NotSent());
  }
}

}  // namespace pinnace
