#pragma once

#include <cstddef>
#include <list>
#include <memory>

#include <absl/time/time.h>

#include "libs/base/executor.h"
#include "services/api-server/https/message.h"
#include "services/api-server/rest/rendering.h"

namespace pinnace::api_server::rest {

// Sends the rest of each list that is too long for one chunk, as fast as its client reads.
//
// A client that stops reading keeps the objects that it has yet to get in memory, though the store
// may have replaced them. When unfinished lists keep more than kMaxHeldBytes in that way, those
// that have stalled lose their connections, the oldest first. The newest of them is spared.
//
// Use it on `front`.
class ListSender {
 public:
  static constexpr size_t kMaxHeldBytes = size_t{32} << 20;
  // A list has stalled if its client took no chunk between two checks.
  static constexpr absl::Duration kCheckPeriod = absl::Seconds(1);

  explicit ListSender(Executor& front) : front_(front) {}

  // The exchange has been started.
  void Send(std::shared_ptr<HttpExchange> exchange, std::unique_ptr<ListRenderer> list);

 private:
  struct Transfer {
    std::shared_ptr<HttpExchange> exchange;
    std::unique_ptr<ListRenderer> list;
    bool moved = true;  // Since the last check.
  };

  static void SendNextChunk(const std::shared_ptr<Transfer>& transfer);
  void CheckLater();
  void Check();

  Executor& front_;
  std::list<std::weak_ptr<Transfer>> transfers_;  // Newest first. Each one's exchange owns it.
  Timer next_check_;                              // Set while there are transfers.
};

}  // namespace pinnace::api_server::rest
