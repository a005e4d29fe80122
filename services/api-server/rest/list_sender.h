#pragma once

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
// may have replaced them. The oldest stalled lists lose their connections until the memory of the
// others fits a StalledReaderBudget.
//
// Use a ListSender only on the executor `front`.
class ListSender {
 public:
  // A list has stalled if its client took no chunk between two checks.
  static constexpr absl::Duration kCheckPeriod = absl::Seconds(1);

  explicit ListSender(Executor& front) : front_(front) {}

  // Sends the remaining chunks of `list` on an exchange that has been started, and finishes it.
  void Send(std::shared_ptr<HttpExchange> exchange, std::unique_ptr<ListRenderer> list);

 private:
  struct Transfer {
    std::shared_ptr<HttpExchange> exchange;
    std::unique_ptr<ListRenderer> list;
    bool made_progress = true;  // Whether the client has taken a chunk since the last check.
  };

  static void SendNextChunk(const std::shared_ptr<Transfer>& transfer);
  void ScheduleCheck();
  void AbortStalledOverBudget();

  Executor& front_;
  // The unfinished lists, newest first. Each is owned by a callback of its exchange.
  std::list<std::weak_ptr<Transfer>> transfers_;
  Timer next_check_;  // Set while there are transfers.
};

}  // namespace pinnace::api_server::rest
