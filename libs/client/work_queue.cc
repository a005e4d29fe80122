#include "libs/client/work_queue.h"

#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include <absl/algorithm/container.h>

#include "libs/base/backoff.h"

namespace pinnace {
namespace {

constexpr Backoff kRetryBackoff{absl::Milliseconds(5), absl::Minutes(1)};

// The limits of one call of Drain(). It stops early, so that its writes can leave and replies can
// come in.
constexpr int kKeysPerTurn = 128;
constexpr size_t kWritesPerTurn = 500;

// A step whose writes have been submitted, while their results come in.
struct PendingStep {
  ObjectKey key;
  std::optional<absl::Time> again_at;
  decltype(Step::on_results) on_results;
  std::vector<WriteResult> results;
  size_t missing_results = 0;
  bool failed = false;
};

}  // namespace

WorkQueue::WorkQueue(absl::string_view name, Environment env, Writer& writer, Reconcile reconcile)
    : env_(env), writer_(writer), reconcile_(std::move(reconcile)) {
  const std::map<std::string, std::string> labels = {{"queue", std::string(name)}};
  count_step_ = env.metrics.NewCounter({"reconciles_total", "Looks at an object.", labels});
  count_failure_ = env.metrics.NewCounter(
      {"reconcile_failures_total", "Looks at an object whose writes failed.", labels});
  depth_gauge_ = env.metrics.NewGauge({"queue_depth", "Objects that await a look.", labels},
                                      [this] { return waiting_.size(); });
  writer_.OnReadyChange([this] {
    if (writer_.ready()) RetryFailed();
    DrainSoon();
  });
}

void WorkQueue::RetryFailed() {
  std::vector<ObjectKey> failed;
  for (const auto& [key, entry] : entries_) {
    if (entry.failures > 0) failed.push_back(key);
  }
  absl::c_sort(failed);
  for (const ObjectKey& key : failed) Add(key);
}

void WorkQueue::Add(const ObjectKey& key) {
  Entry& entry = entries_[key];
  if (entry.dirty) return;
  entry.dirty = true;
  if (entry.processing) return;  // Finish() will queue the key.
  waiting_.push_back(key);
  DrainSoon();
}

void WorkQueue::DrainSoon() {
  if (waiting_.empty() || !writer_.ready() || drain_posted_) return;
  drain_posted_ = true;
  env_.executor.Post([this] {
    drain_posted_ = false;
    Drain();
  });
}

void WorkQueue::Drain() {
  const size_t backlog_limit = writer_.backlog() + kWritesPerTurn;
  for (int i = 0; i < kKeysPerTurn; ++i) {
    if (waiting_.empty() || !writer_.ready() || writer_.backlog() >= backlog_limit) break;
    const ObjectKey key = std::move(waiting_.front());
    waiting_.pop_front();
    Run(key);
  }
  DrainSoon();
}

void WorkQueue::Run(const ObjectKey& key) {
  Entry& entry = entries_[key];
  entry.dirty = false;
  entry.processing = true;
  entry.timer.reset();
  count_step_();
  Step step = reconcile_(key);
  std::optional<absl::Time> again_at;
  if (step.again_after) again_at = env_.clock.Now() + *step.again_after;
  if (step.writes.empty()) {
    Finish(key, /*failed=*/false, again_at);
    return;
  }

  const size_t count = step.writes.size();
  const auto pending =
      std::make_shared<PendingStep>(PendingStep{.key = key,
                                                .again_at = again_at,
                                                .on_results = std::move(step.on_results),
                                                .results = std::vector<WriteResult>(count),
                                                .missing_results = count});
  for (size_t i = 0; i < count; ++i) {
    writer_.Submit(std::move(step.writes[i]), [this, pending, i](const WriteResult& result) {
      pending->results[i] = result;
      pending->failed |= !result.status.ok();
      --pending->missing_results;
      if (pending->missing_results > 0) return;
      if (pending->on_results) pending->on_results(pending->results);
      Finish(pending->key, pending->failed, pending->again_at);
    });
  }
}

void WorkQueue::Finish(const ObjectKey& key, bool failed, std::optional<absl::Time> again_at) {
  Entry& entry = entries_[key];
  entry.processing = false;
  if (failed) count_failure_();
  entry.failures = failed ? entry.failures + 1 : 0;
  if (entry.dirty) {
    waiting_.push_back(key);
    DrainSoon();
  } else if (failed || again_at) {
    absl::Duration delay = failed ? kRetryBackoff.After(entry.failures) : absl::InfiniteDuration();
    if (again_at) delay = std::min(delay, *again_at - env_.clock.Now());
    entry.timer = env_.executor.RunAfter(delay, [this, key] { Add(key); });
  } else {
    entries_.erase(key);
  }
}

}  // namespace pinnace
