#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include <absl/functional/any_invocable.h>

#include "libs/base/environment.h"
#include "libs/client/client.h"
#include "libs/client/informer.h"
#include "libs/client/lease_holder.h"

namespace pinnace {

// Sends a component's writes in batches, and reports on each only when the informer's cache shows
// what became of it. So code that waits for its results never acts on a cache older than its own
// writes, and needs no other record of them.
//
//   writer.Submit(Write::ToBind(*pod, "node-1"), [](const WriteResult& result) { ... });
//
// A write whose outcome is unknown could land at any later time. A writer with a lease rules that
// out before it reports: it raises the lease's epoch, which makes the server refuse whatever was
// sent earlier, and waits for the cache to reach that point. It does the same at start, against the
// writes of an earlier process. A writer without a lease reports the error at once, which is enough
// when every write names the revision that it replaces.
//
// A batch never waits to fill: it holds what was submitted while earlier ones were in flight.
// Writes in different batches may land in either order.
class Writer {
 public:
  using Done = absl::AnyInvocable<void(const WriteResult&)>;

  // A Writer must be made before the informer starts.
  Writer(Environment env, Client& client, Informer& informer, std::optional<LeaseOptions> lease);

  // Whether the cache can be trusted and writes can be sent. Callers must decide nothing while the
  // writer is not ready.
  bool ready() const { return ready_; }
  // Adds a handler that is called whenever ready() changes. Results may follow in the same task, so
  // the handler must post any decision for later.
  void OnReadyChange(Task handler);

  // Queues a write. `done`, if given, runs once and never from inside this call; its result has no
  // object. A write that is not yet sent when the writer stops being ready fails with Unavailable,
  // as the decision behind it may be out of date by the time the server is back.
  void Submit(Write write, Done done = nullptr);

  // The number of writes submitted and not yet answered by the server, by which callers pace
  // themselves.
  size_t backlog() const { return queue_.size() + writes_in_flight_; }

 private:
  struct Queued {
    Write write;
    Done done;
  };

  void FlushSoon();
  void Flush();
  void SendBatch();
  void OnReply(std::optional<int32_t> sent_epoch, std::vector<Done> callbacks,
               absl::StatusOr<std::vector<WriteResult>> reply);
  void OnEpochChange();
  void UpdateReady();
  std::optional<int32_t> epoch() const { return lease_ ? lease_->epoch() : std::nullopt; }

  Environment env_;
  Client& client_;
  Informer& informer_;
  Metrics::Histogram time_batch_;
  std::optional<LeaseHolder> lease_;

  bool ready_ = false;
  std::vector<Task> ready_handlers_;
  std::deque<Queued> queue_;
  bool flush_posted_ = false;  // Whether a call of Flush() is waiting on the executor.
  int batches_in_flight_ = 0;
  size_t writes_in_flight_ = 0;
  // The reports of batches with an unknown outcome, which wait until the epoch has been raised.
  std::vector<Task> reports_awaiting_epoch_;
};

}  // namespace pinnace
