#pragma once

#include <functional>

#include "libs/client/client.h"
#include "libs/faults/faults.h"

namespace pinnace {

// Passes every call on, and runs `crash` when a STOP fault ends a watch. A process that has heard
// nothing yet has nothing to forget, so it just waits to be healed.
class StoppableClient final : public Client {
 public:
  StoppableClient(Client& inner, std::function<void()> crash)
      : inner_(inner), crash_(std::move(crash)) {}

  void Get(const Kind& kind, ObjectKey key, Reply<ObjectPtr> reply) override {
    inner_.Get(kind, std::move(key), std::move(reply));
  }
  void List(ListRequest request, Reply<ListPage> reply) override {
    inner_.List(std::move(request), std::move(reply));
  }
  void Commit(WriteBatch batch, Reply<std::vector<WriteResult>> reply) override {
    inner_.Commit(std::move(batch), std::move(reply));
  }

  Handle Watch(WatchRequest request, WatchHandler handler) override {
    auto on_batch = [this, next = std::move(handler.on_batch)](WatchBatch batch) mutable {
      has_heard_ = true;
      next(std::move(batch));
    };
    auto on_end = [this, next = std::move(handler.on_end)](absl::Status why) mutable {
      if (has_heard_ && IsStopOrder(why)) crash_();
      next(std::move(why));
    };
    return inner_.Watch(std::move(request), {std::move(on_batch), std::move(on_end)});
  }

 private:
  Client& inner_;
  const std::function<void()> crash_;
  bool has_heard_ = false;
};

}  // namespace pinnace
