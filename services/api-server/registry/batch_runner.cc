#include "services/api-server/registry/batch_runner.h"

#include <utility>
#include <variant>

#include "libs/object/errors.h"
#include "services/api-server/auth/redaction.h"
#include "services/api-server/write/fence.h"

namespace pinnace::api_server {
namespace {

size_t BytesOfBodies(const WriteBatch& batch) {
  size_t bytes = 0;
  for (const Write& write : batch.writes) {
    bytes += BodyOf(write).size();
    if (const auto* patch = std::get_if<Write::Patch>(&write.action)) bytes += patch->json.size();
    if (const auto* apply = std::get_if<Write::Apply>(&write.action)) bytes += apply->json.size();
  }
  return bytes;
}

// Returns about how much memory a waiting write holds besides its body.
size_t BytesHeldBy(const WriteProgress& progress) {
  const size_t live_bytes = progress.live ? progress.live->bytes().size() : 0;
  // The arena does not count the text of its messages, which is like that of the two versions.
  return progress.arena->arena.SpaceAllocated() +
         2 * (live_bytes + progress.draft.plan.bytes.size());
}

absl::Status TooManyWaitingError() {
  return ApiError(absl::StatusCode::kResourceExhausted,
                  "too many writes are waiting for rules and webhooks; please try again later",
                  {.reason = "TooManyRequests", .http_code = 429, .retry_after_seconds = 1});
}

absl::Status KeptChangingError() {
  return ApiError(absl::StatusCode::kDeadlineExceeded,
                  "the object kept changing while the write waited for its rules or its webhook",
                  {.reason = "Timeout", .http_code = 504});
}

}  // namespace

// A batch, and how far it has come.
struct BatchRunner::Run {
  WriteBatch batch;
  Results results;  // Of the writes that are over.
  // These two belong to the first write that is not over.
  WriteProgress progress;
  WriteResult result;
};

// A batch that has had to wait. Whichever callback is awaited owns it.
struct BatchRunner::WaitingRun {
  Identity caller;
  Run run;
  Reply<Results> reply;
  size_t body_bytes = 0;
  size_t bytes = 0;            // Its share of `waiting_bytes_`.
  size_t guarded_results = 0;  // How many results GuardNewResults() has seen.
  absl::Time deadline;         // When the write that waits is given up.
};

void BatchRunner::Commit(const Identity& caller, WriteBatch batch, Reply<Results> reply) {
  Run run{.batch = std::move(batch)};
  run.results.reserve(run.batch.writes.size());
  const absl::Status refusal = CheckMayWrite(run.batch);
  if (!refusal.ok() || AdvanceWrites(caller, run)) {
    absl::StatusOr<Results> results = std::move(run.results);
    if (!refusal.ok()) results = refusal;
    store_.WhenDurable([results = std::move(results),
                        reply = std::move(reply)](const absl::Status& durable) mutable {
      reply(durable.ok() ? std::move(results) : durable);
    });
    return;
  }

  const auto waiting = std::make_shared<WaitingRun>(
      WaitingRun{.caller = caller, .run = std::move(run), .reply = std::move(reply)});
  waiting->body_bytes = BytesOfBodies(waiting->run.batch);
  waiting->deadline = clock_.Now() + kWriteTimeout;
  GuardNewResults(waiting);
  Wait(waiting);
}

absl::Status BatchRunner::CheckMayWrite(const WriteBatch& batch) const {
  return batch.fence ? CheckFence(*batch.fence, store_) : absl::OkStatus();
}

bool BatchRunner::AdvanceWrites(const Identity& caller, Run& run) {
  pipeline_.BeginTask();
  while (run.results.size() < run.batch.writes.size()) {
    Write& write = run.batch.writes[run.results.size()];
    if (!pipeline_.Advance(caller, write, run.progress, run.result)) return false;
    run.progress = {};
    WriteResult& result = run.results.emplace_back(std::exchange(run.result, {}));
    if (!run.batch.return_objects) result.object = nullptr;
    RedactFor(caller, result.object);
  }
  return true;
}

void BatchRunner::GuardNewResults(const std::shared_ptr<WaitingRun>& waiting) {
  const size_t begin = waiting->guarded_results;
  const size_t end = waiting->run.results.size();
  waiting->guarded_results = end;
  if (begin == end) return;
  store_.WhenDurable([waiting, begin, end](const absl::Status& durable) {
    if (durable.ok()) return;
    for (size_t i = begin; i < end; ++i) {
      waiting->run.results[i] = {.status = durable, .name = waiting->run.batch.writes[i].key.name};
    }
  });
}

void BatchRunner::Wait(const std::shared_ptr<WaitingRun>& waiting) {
  Run& run = waiting->run;
  waiting_bytes_ -= waiting->bytes;
  waiting->bytes = waiting->body_bytes + BytesHeldBy(run.progress);
  waiting_bytes_ += waiting->bytes;
  if (waiting_bytes_ > kMaxWaitingBytes) {
    Abandon(waiting, TooManyWaitingError());
    return;
  }
  if (run.progress.conversion) {
    // Any conversion that a write waits for needs a webhook, so the reply is never immediate.
    converter_.Convert({*run.progress.conversion}, [this, waiting](auto converted) {
      WriteProgress& progress = waiting->run.progress;
      progress.outcome_of_wait = converted.status();
      if (converted.ok()) progress.conversion->object = std::move(converted->front());
      GoOn(waiting);
    });
    return;
  }
  const Write& write = run.batch.writes[run.results.size()];
  worker_.Run(pipeline_.ValidationOf(waiting->caller, write, run.progress, run.result),
              [this, waiting](absl::Status verdict) {
                waiting->run.progress.outcome_of_wait = std::move(verdict);
                GoOn(waiting);
              });
}

void BatchRunner::GoOn(const std::shared_ptr<WaitingRun>& waiting) {
  Run& run = waiting->run;
  absl::Status refusal = store_.CheckCurrent();
  if (refusal.ok()) refusal = CheckMayWrite(run.batch);
  if (!refusal.ok()) {
    Abandon(waiting, refusal);
    return;
  }
  const size_t results_before = run.results.size();
  const bool is_over = AdvanceWrites(waiting->caller, run);
  GuardNewResults(waiting);
  if (run.results.size() > results_before) waiting->deadline = clock_.Now() + kWriteTimeout;
  if (is_over) {
    Answer(waiting);
  } else if (clock_.Now() > waiting->deadline) {
    Abandon(waiting, KeptChangingError());
  } else {
    Wait(waiting);
  }
}

void BatchRunner::Abandon(const std::shared_ptr<WaitingRun>& waiting, const absl::Status& error) {
  Run& run = waiting->run;
  for (size_t i = run.results.size(); i < run.batch.writes.size(); ++i) {
    run.results.push_back({.status = error, .name = run.batch.writes[i].key.name});
  }
  Answer(waiting);
}

void BatchRunner::Answer(const std::shared_ptr<WaitingRun>& waiting) {
  waiting_bytes_ -= waiting->bytes;
  // The store runs its waiters in order, so each guard of a result runs before this.
  store_.WhenDurable([waiting](const absl::Status& /*durable*/) {
    waiting->reply(std::move(waiting->run.results));
  });
}

}  // namespace pinnace::api_server
