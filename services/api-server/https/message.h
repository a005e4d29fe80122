#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/functional/any_invocable.h>
#include <absl/strings/string_view.h>

#include "libs/base/executor.h"
#include "libs/client/identity.h"

// HTTP as a handler sees it, with nothing of Beast, TLS or sockets.
namespace pinnace::api_server {

using HttpFields = std::vector<std::pair<std::string, std::string>>;

// Returns the value of the first field that has exactly this name, or nothing.
inline std::optional<absl::string_view> FindField(const HttpFields& fields,
                                                  absl::string_view name) {
  for (const auto& [key, value] : fields) {
    if (key == name) return value;
  }
  return std::nullopt;
}

// A whole request. Nothing in it is known to be UTF-8.
struct HttpRequest {
  std::string method;
  std::vector<std::string> path;  // Its segments, decoded: {"api", "v1", "pods"}.
  HttpFields query;               // Decoded, in order.
  HttpFields headers;             // Names are in lower case.
  std::string body;
  // The caller is anonymous if the request has no credentials. A request with wrong credentials
  // never reaches a handler.
  Identity caller;
};

struct HttpResponse {
  int code = 200;
  std::string content_type = "application/json";
  HttpFields headers;  // The server replaces any control character in a value.
  std::string body;
  // Whether a person may be reading the stream, as with `kubectl logs | less`. If so, the server
  // waits much longer for a stalled client. Only HttpExchange::Start() looks at this.
  bool interactive = false;
};

// The way to answer one request: with Respond(), or else Start(), any number of Write() and
// Finish(). Call it only on the server's executor, where its callbacks run too, never from inside a
// call. Once the client has gone, every call does nothing.
class HttpExchange {
 public:
  virtual ~HttpExchange() = default;

  // Sends a whole response.
  virtual void Respond(HttpResponse response) = 0;

  // Sends the head at once, and `response.body` as the first chunk.
  virtual void Start(HttpResponse response) = 0;
  // `on_sent` runs when the socket has taken the chunk. If the handler waits for it before making
  // the next chunk, a slow reader costs no memory.
  virtual void Write(std::string chunk, Task on_sent) = 0;
  virtual void Finish() = 0;
  // Drops the connection, so that the client cannot mistake a partial answer for a whole one.
  virtual void Abort() = 0;

  // Hands the connection to another protocol, in place of Start(). Write() then sends bytes as they
  // are, beginning with the head of the 101, and Finish() ends the connection.
  virtual void TakeOver() = 0;
  // After TakeOver(), passes the client's next bytes to `on_read`. Only one read may be pending.
  // While no read is pending, the client is not read, and only a write can show that it has gone.
  virtual void Read(absl::AnyInvocable<void(std::string)> on_read) = 0;

  // Runs `handler` if the connection ends before the answer is complete. All callbacks are dropped
  // when the exchange is over, so a callback may own the exchange, or whatever must live as long.
  virtual void OnGone(Task handler) = 0;
};

// Serves one request. It runs on the server's executor, which is not the core's.
using HttpHandler = absl::AnyInvocable<void(HttpRequest, std::shared_ptr<HttpExchange>)>;

}  // namespace pinnace::api_server
