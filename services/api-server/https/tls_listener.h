#pragma once

#include <memory>
#include <string>

#include <absl/functional/any_invocable.h>
#include <absl/status/statusor.h>

#include "libs/base/event_loop.h"
#include "libs/pki/credentials.h"
#include "services/api-server/https/stream.h"

namespace pinnace::api_server {

// Accepts TCP connections, as streams that speak TLS 1.2 or later and ask for a client certificate
// but do not require one. Callbacks run on the loop, which must have stopped before the listener is
// destroyed.
class TlsListener {
 public:
  struct Callbacks {
    absl::AnyInvocable<void(std::unique_ptr<Stream>)> on_accept;
    // Runs when an accept fails, as it does when the process is out of descriptors or memory. The
    // listener tries again shortly.
    Task on_exhausted;
  };

  TlsListener(EventLoop& loop, Callbacks callbacks);
  ~TlsListener();

  // Listens at HOST:PORT and returns the port, which the system picks if it is 0.
  absl::StatusOr<int> Start(const std::string& address, const Credentials& credentials);

 private:
  class Acceptor;
  std::unique_ptr<Acceptor> acceptor_;
};

}  // namespace pinnace::api_server
