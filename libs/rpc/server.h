#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include <absl/functional/any_invocable.h>
#include <absl/status/statusor.h>

#include "libs/base/executor.h"
#include "libs/base/metrics.h"
#include "libs/client/identity.h"
#include "libs/pki/credentials.h"

namespace pinnace {

class CompletionLoop;

// One call to a Server, of any shape: unary, or streaming either way. Copies refer to the same
// call, and any thread may use them. Callbacks run on the server's thread. Once the call has ended,
// whether by Finish() or because the caller left, whatever is asked of it is dropped.
class ServerCall {
 public:
  const std::shared_ptr<const Identity>& caller() const { return caller_; }

  // Passes the next request to `on_read`, or nothing if there are no more or the caller has left.
  // Only one read may be pending, though it may overlap a write. While no read is pending, flow
  // control makes the caller wait.
  void Read(absl::AnyInvocable<void(std::optional<std::string>)> on_read) const;
  // Sends a reply. `on_written` runs when the caller has room for more. Only one write may be
  // pending.
  void Write(std::string message, Task on_written) const;
  // Ends the call, after any write in progress.
  void Finish(absl::Status status) const;
  // Ends a unary call with its response, or with an error.
  void Reply(absl::StatusOr<std::string> response) const;
  // Runs `task` when the call has ended, at once if it already has. A call has at most one such
  // task.
  void OnEnd(Task task) const;
  // Runs `task` on the server's thread, which is how a core hands over the encoding of a reply.
  void Dispatch(Task task) const;

 private:
  friend class Server;
  struct State;

  ServerCall(const std::shared_ptr<State>& state, std::shared_ptr<const Identity> caller);
  void WithState(absl::AnyInvocable<void(State&)> action) const;

  std::shared_ptr<CompletionLoop> loop_;
  std::weak_ptr<State> state_;
  std::shared_ptr<const Identity> caller_;
};

// A gRPC server that carries bytes, over TLS.
//
//   Server server(credentials);
//   server.OnRequest("/pinnace.v1.Cluster/Get", Server::Access::kAuthenticated,
//                    [](ServerCall call, std::string request) { call.Reply(...); });
//   absl::StatusOr<int> port = server.Start("127.0.0.1:0");
//
// A caller is whoever its certificate says, or the administrator if it has the credentials' token.
// Handlers run on the server's one thread, which also answers pings, so they must be brief.
class Server {
 public:
  static constexpr int kMaxRequestBytes = 16 << 20;

  enum class Access { kAnyone, kAuthenticated };

  // `metrics` gets the time that each successful unary call took.
  explicit Server(Credentials credentials, Metrics& metrics = Metrics::Dropped());
  // Cancels the calls in progress.
  ~Server();

  // Serves `method` with a handler that reads the requests itself. Call this before Start().
  void OnCall(const std::string& method, Access access, std::function<void(ServerCall)> handler);
  // Serves `method` with a handler that is given the first request. Call this before Start().
  void OnRequest(const std::string& method, Access access,
                 std::function<void(ServerCall, std::string)> handler);

  // Listens at HOST:PORT and returns the port, which the system picks if it is 0.
  absl::StatusOr<int> Start(const std::string& address);

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
};

}  // namespace pinnace
