#pragma once

#include <memory>
#include <string>

#include <absl/status/statusor.h>

#include "libs/base/event_loop.h"

namespace pinnace {

// The public port of one of several api-servers. It joins each connection to the active one, byte
// for byte, so that TLS and the caller's identity run from end to end, and every protocol works
// through every address.
//
// Use it on `loop`, which must have stopped before it is destroyed.
class Switchboard {
 public:
  explicit Switchboard(EventLoop& loop);
  ~Switchboard();

  // Listens at HOST:PORT and returns the port, which the system picks if it is 0.
  absl::StatusOr<int> Start(const std::string& address);

  // Where connections go from now on. A change cuts those that are open, as their server may be
  // frozen.
  void RouteTo(const std::string& address);

 private:
  class Exchange;
  std::unique_ptr<Exchange> exchange_;
};

}  // namespace pinnace
