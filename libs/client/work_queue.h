#pragma once

#include <deque>
#include <optional>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/functional/any_invocable.h>
#include <absl/types/span.h>

#include "libs/base/environment.h"
#include "libs/client/writer.h"
#include "libs/object/object_key.h"

namespace pinnace {

// What one reconcile of an object decided.
struct Step {
  std::vector<Write> writes;
  // How long until the key is reconciled again, for a decision that time alone will change.
  std::optional<absl::Duration> again_after;
  // Called with one result for each write, once the cache shows them all.
  absl::AnyInvocable<void(absl::Span<const WriteResult>)> on_results;
};

// The loop of a level-triggered controller: events add keys, and `reconcile` turns a key and the
// cache into writes.
//
//   WorkQueue queue("nodes", env, writer, [this](const ObjectKey& key) { return Reconcile(key); });
//   informer.OnChange(kinds::kNode, [&](auto& before, auto& after) { queue.Add(...); });
//
// Keys run oldest first, and only while the writer is ready. A key does not run again until the
// cache shows the writes of its last step; if it was added meanwhile, it then runs once more. If a
// write fails, the key runs again after a back-off (5 ms, doubling to a minute), or sooner if it is
// added or the writer becomes ready again.
class WorkQueue {
 public:
  using Reconcile = absl::AnyInvocable<Step(const ObjectKey&)>;

  // `name` labels the queue's metrics.
  WorkQueue(absl::string_view name, Environment env, Writer& writer, Reconcile reconcile);

  // Asks for `key` to be reconciled. A key that is already waiting keeps its place.
  void Add(const ObjectKey& key);

 private:
  // The state of a key that is waiting, being reconciled, or due to come back later.
  struct Entry {
    // Whether the key needs a reconcile. A dirty key is in `waiting_`, unless it is `processing`.
    bool dirty = false;
    // Whether the key is being reconciled, or the writes of its last step have not settled.
    bool processing = false;
    int failures = 0;            // How many steps in a row have had a write fail.
    std::optional<Timer> timer;  // Adds the key again, after a back-off or `again_after`.
  };

  void RetryFailed();
  void DrainSoon();
  void Drain();
  void Run(const ObjectKey& key);
  void Finish(const ObjectKey& key, bool failed, std::optional<absl::Time> again_at);

  Environment env_;
  Writer& writer_;
  Reconcile reconcile_;
  absl::flat_hash_map<ObjectKey, Entry> entries_;
  std::deque<ObjectKey> waiting_;
  bool drain_posted_ = false;  // Whether a call of Drain() is waiting on the executor.
  Metrics::Counter count_step_;
  Metrics::Counter count_failure_;
  Handle depth_gauge_;
};

}  // namespace pinnace
