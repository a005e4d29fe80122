#pragma once

#include <memory>

#include <absl/functional/any_invocable.h>

#include "libs/base/executor.h"
#include "services/api-server/store/reading.h"

namespace pinnace::api_server {

// Lets GrpcFront or RestFront drive a watch of the registry from its own thread. A WatchStream may
// be touched only on the core, so each method posts a task there. Any thread may call them.
//
//   relay.Open([&registry, ...] { return registry.Watch(caller, request, handler); });
//   ...                        // The handler posts a batch to the front's thread, to be sent.
//   relay.RequestNextBatch();  // The caller has taken that batch.
//
// A front asks for a batch only when its caller has taken the last one. So the changes that a slow
// caller has yet to see pile up in the store's history, and not in the front.
//
// The handler runs on the core, and may still run after Close(). It should therefore hold the
// relay's owner only weakly.
class WatchRelay {
 public:
  using OpenStream = absl::AnyInvocable<std::unique_ptr<WatchStream>()>;

  explicit WatchRelay(Executor& core) : core_(core) {}
  WatchRelay(const WatchRelay&) = delete;
  WatchRelay& operator=(const WatchRelay&) = delete;
  ~WatchRelay() { Close(); }

  // Runs `open_stream` on the core, and keeps the watch that it returns. Call this once.
  void Open(OpenStream open_stream);
  // Asks for the next batch. Does nothing once the relay is closed.
  void RequestNextBatch();
  // Cancels the watch.
  void Close();

 private:
  // The state that only tasks on the core touch. Each task shares it, so it may outlive the relay.
  struct CoreState {
    std::unique_ptr<WatchStream> stream;  // Null before Open() and after Close().
  };

  Executor& core_;
  const std::shared_ptr<CoreState> state_ = std::make_shared<CoreState>();
};

}  // namespace pinnace::api_server
