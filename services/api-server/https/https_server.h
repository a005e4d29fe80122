#pragma once

#include <memory>
#include <string>
#include <thread>

#include <absl/status/statusor.h>

#include "libs/base/event_loop.h"
#include "libs/pki/credentials.h"
#include "services/api-server/https/limits.h"
#include "services/api-server/https/message.h"

namespace pinnace::api_server {

struct ConnectionPool;
class TlsListener;

// HTTP/1.1 over TLS, on a thread of its own.
//
//   HttpsServer server(credentials);
//   absl::StatusOr<int> port = server.Start("127.0.0.1:0", [](HttpRequest request, auto exchange) {
//     exchange->Respond({.body = "{}"});
//   });
//
// A caller is the administrator if it has the credentials' token, or else whoever its certificate
// says. Wrong credentials, bad HTTP and whatever exceeds a limit are refused here, with a
// Kubernetes Status. The handler sees a HEAD as a GET.
class HttpsServer {
 public:
  explicit HttpsServer(Credentials credentials, const HttpsLimits& limits = {});
  // Stops the thread and drops every connection.
  ~HttpsServer();

  EventLoop& executor() { return loop_; }

  // Listens at HOST:PORT and returns the port, which the system picks if it is 0. Raises the
  // process's limit on open files, and takes fewer connections if that is still too low.
  absl::StatusOr<int> Start(const std::string& address, HttpHandler handler);

 private:
  const Credentials credentials_;
  EventLoop loop_;
  std::unique_ptr<ConnectionPool> pool_;
  std::unique_ptr<TlsListener> listener_;
  std::thread thread_;
};

}  // namespace pinnace::api_server
