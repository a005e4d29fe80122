#pragma once

#include <string>

#include <absl/functional/any_invocable.h>
#include <absl/status/statusor.h>

namespace pinnace::http {

// Carries the bytes of one connection to a server, over TCP or through a tunnel. A new transport
// connects in the background and may be used at once. If it cannot connect, a read says why.
//
// Use a transport on one executor, where its callback runs too, never from inside a call.
// Destroying it closes the connection, after which the callback does not run. The callback may
// destroy it.
class Transport {
 public:
  using OnRead = absl::AnyInvocable<void(absl::StatusOr<std::string>)>;

  virtual ~Transport() = default;

  // Passes the next bytes to `on_read`, or an empty string if the server has closed the connection.
  // Only one read may be pending, and none may follow the end or an error.
  virtual void Read(OnRead on_read) = 0;
  // Sends `bytes` after those written before. If they cannot be sent, a read says why.
  virtual void Write(std::string bytes) = 0;
};

}  // namespace pinnace::http
