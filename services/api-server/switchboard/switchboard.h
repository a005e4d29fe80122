#pragma once

#include <memory>
#include <string>

#include <absl/status/statusor.h>

#include "libs/base/event_loop.h"

namespace pinnace::api_server {

// A TCP proxy that owns the public port of one of several api-servers.
//
// It joins each connection to the active api-server, byte for byte, so that TLS and the caller's
// identity run from end to end, and every protocol works through every address. If no peer is
// active, or the active peer cannot be reached, the connection goes to this process's own front,
// which serves it or says why it cannot.
//
// A connection is misrouted if it no longer leads where a new one would. Its server may be frozen,
// so it has to be closed, but closing it tells the caller nothing. So a misrouted connection is
// closed only once some api-server is known to be active, or when its own server has long been
// silent. While etcd has no quorum none is active, and each call gets its server's answer, which
// names etcd.
//
// Use a Switchboard on `loop`, which must have stopped before the Switchboard is destroyed.
class Switchboard {
 public:
  explicit Switchboard(EventLoop& loop);
  ~Switchboard();

  // Listens at HOST:PORT and returns the port, which the system picks if it is 0.
  absl::StatusOr<int> Start(const std::string& address);

  // Sets the address at which this process's own front listens.
  void SetOwnFront(const std::string& address);
  // Sets the address of the active api-server, as etcd has just reported it. An empty address means
  // that no other api-server is known to be active.
  void SetActivePeer(const std::string& address);
  // Says that this api-server has become the active one.
  void OnBecameActive();

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
};

}  // namespace pinnace::api_server
