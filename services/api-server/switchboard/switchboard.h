#pragma once

#include <memory>
#include <string>

#include <absl/status/statusor.h>

#include "libs/base/event_loop.h"

namespace pinnace::api_server {

// The public port of one of several api-servers. It joins each connection to the active one, byte
// for byte, so that TLS and the caller's identity run from end to end, and every protocol works
// through every address. If no rival is active, or the rival cannot be reached, the connection goes
// to this process's own front, which serves it or says why it cannot.
//
// A connection that no longer leads where a new one would is a stray. Its server may be frozen, so
// it has to be cut, but a cut tells the caller nothing. So a stray is cut only once some api-server
// is known to be active, or when its own has long been silent. While etcd has no quorum none is
// active, and each call gets its server's answer, which names etcd.
//
// Use it on `loop`, which must have stopped before it is destroyed.
class Switchboard {
 public:
  explicit Switchboard(EventLoop& loop);
  ~Switchboard();

  // Listens at HOST:PORT and returns the port, which the system picks if it is 0.
  absl::StatusOr<int> Start(const std::string& address);

  // Where this process's own front listens.
  void SetOwn(const std::string& address);
  // Where the active api-server is, as etcd has just said. Empty if no other is known to be active.
  void SetRival(const std::string& address);
  // Says that this api-server has become the active one.
  void OnOwnActive();

 private:
  class Exchange;
  std::unique_ptr<Exchange> exchange_;
};

}  // namespace pinnace::api_server
