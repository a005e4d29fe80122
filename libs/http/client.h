#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <variant>

#include <absl/time/time.h>

#include "libs/base/address.h"
#include "libs/base/executor.h"
#include "libs/http/response.h"
#include "libs/http/transport.h"

namespace pinnace::http {

// A way to reach a server that cannot be dialled.
struct Tunnel {
  std::string name;  // Requests share a connection only if their tunnels have the same name.
  // Makes a transport for use on `executor`. It is called on that executor.
  std::function<std::unique_ptr<Transport>(Executor& executor)> open;
};

// How to reach the server: at the URL's host and port, at another address, or through a tunnel.
struct ToUrlHost {};
using Route = std::variant<ToUrlHost, TcpAddress, Tunnel>;

struct Request {
  // An https:// URL. Whatever the route, the server's certificate must be valid for its host.
  std::string url;
  Route route;
  std::string ca_bundle;  // In PEM. If it is empty, the system's authorities are trusted.
  std::string body;       // In JSON.
  // The time for everything from looking up the host to reading the response's last byte.
  absl::Duration timeout = absl::Seconds(30);
  size_t max_response_bytes = size_t{16} << 20;
};

// An HTTPS client, which speaks HTTP/1.1 on a thread of its own. That thread starts with the first
// request.
//
//   client.Post({.url = "https://hook.example.com/convert", .body = review},
//               [&core](absl::StatusOr<Response> response) { core.Post(...); });
//
// A request never waits for another: it takes an idle connection to its server, or else opens one.
// If an idle connection fails before any of the response has come, the request is sent once more on
// a new one, so a server may see it twice. The client follows no redirect and uses no proxy.
class Client {
 public:
  Client();
  // Abandons the requests in flight, whose callbacks then never run.
  ~Client();

  // Sends a POST. Any thread may call this. `on_response` runs once, on the client's thread, and
  // must not block. It gets the response, whatever its status, or an error that names the cause:
  // DeadlineExceeded for the timeout, ResourceExhausted for a response that is too large,
  // InvalidArgument for a bad URL or bundle, and otherwise Unavailable or the tunnel's error.
  void Post(Request request, OnResponse on_response);

 private:
  class Thread;

  std::once_flag started_;
  std::unique_ptr<Thread> thread_;
};

}  // namespace pinnace::http
