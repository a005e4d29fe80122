#include "libs/client/work_queue.h"

#include <map>
#include <memory>
#include <utility>

#include "libs/base/backoff.h"

namespace pinnace {
namespace {

constexpr Backoff kRetry{absl::Milliseconds(5), absl::Minutes(1)};

// A turn ends early, so that its writes can leave and replies can come in.
constexpr int kKeysPerTurn = 128;
constexpr size_t kWritesPerTurn = 500;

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
  std::ranges::sort(failed);
  for (const ObjectKey& key : failed) Add(key);
}

void WorkQueue::Add(const ObjectKey& key) {
  Entry& entry = entries_[key];
  if (std::exchange(entry.wanted, true) || entry.writing) return;
  waiting_.push_back(key);
  DrainSoon();
}

void WorkQueue::DrainSoon() {
  if (waiting_.empty() || !writer_.ready() || std::exchange(drain_posted_, true)) return;
  env_.executor.Post([this] {
    drain_posted_ = false;
    Drain();
  });
}

void WorkQueue::Drain() {
  const size_t enough = writer_.backlog() + kWritesPerTurn;
  for (int i = 0; i < kKeysPerTurn; ++i) {
    if (waiting_.empty() || !writer_.ready() || writer_.backlog() >= enough) break;
    const ObjectKey key = std::move(waiting_.front());
    waiting_.pop_front();
    Run(key);
  }
  DrainSoon();
}

void WorkQueue::Run(const ObjectKey& key) {
  Entry& entry = entries_[key];
  entry.wanted = false;
  entry.writing = true;
  entry.timer.reset();
  count_step_();
  Step step = reconcile_(key);
  std::optional<absl::Time> again_at;
  if (step.again_after) again_at = env_.clock.Now() + *step.again_after;
  if (step.writes.empty()) return Finish(key, false, again_at);

  struct Pending {
    ObjectKey key;
    std::optional<absl::Time> again_at;
    decltype(Step::on_results) on_results;
    std::vector<WriteResult> results;
    size_t missing;
    bool failed = false;
  };
  const size_t count = step.writes.size();
  const auto pending = std::make_shared<Pending>(
      Pending{key, again_at, std::move(step.on_results), std::vector<WriteResult>(count), count});
  for (size_t i = 0; i < count; ++i) {
    writer_.Submit(std::move(step.writes[i]), [this, pending, i](const WriteResult& result) {
      pending->results[i] = result;
      pending->failed |= !result.status.ok();
      if (--pending->missing > 0) return;
      if (pending->on_results) pending->on_results(pending->results);
      Finish(pending->key, pending->failed, pending->again_at);
    });
  }
}

void WorkQueue::Finish(const ObjectKey& key, bool failed, std::optional<absl::Time> again_at) {
  Entry& entry = entries_[key];
  entry.writing = false;
  if (failed) count_failure_();
  entry.failures = failed ? entry.failures + 1 : 0;
  if (entry.wanted) {
    waiting_.push_back(key);
    DrainSoon();
  } else if (failed || again_at) {
    absl::Duration delay = failed ? kRetry.After(entry.failures) : absl::InfiniteDuration();
    if (again_at) delay = std::min(delay, *again_at - env_.clock.Now());
    entry.timer = env_.executor.RunAfter(delay, [this, key] { Add(key); });
  } else {
    entries_.erase(key);
  }
}

}  // namespace pinnace
