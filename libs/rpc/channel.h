#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include <absl/functional/any_invocable.h>
#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "libs/base/executor.h"
#include "libs/pki/credentials.h"
#include "libs/rpc/duplex_call.h"

namespace pinnace {

struct ChannelOptions {
  // HOST:PORT, or unix:PATH for a socket, which has no TLS. If there are several, separated by
  // commas, each is used until it fails.
  std::string address;
  // The CA, and either a certificate or a token; with neither, the caller is anonymous.
  Credentials credentials;
  // Whether a call fails at once when the server cannot be reached, as a person would want.
  // Otherwise it waits a second for the connection, and goes out the moment there is one.
  bool fail_fast = false;
  // The deadline of a unary call. Streams have none.
  absl::Duration timeout = absl::Seconds(30);
  // The name that the server's certificate must have, if that is not the address's host.
  std::string server_name;
  // `plaintext`, `pings` and `max_reply_bytes` are for servers that are not part of the cluster.
  bool plaintext = false;    // Whether to do without TLS, and without pings.
  bool pings = true;         // Whether to ping a silent server.
  int max_reply_bytes = -1;  // -1 means no limit.
  // Headers that go with every call. Names are in lower case.
  std::map<std::string, std::string> headers;
};

// A gRPC connection that carries bytes: what they mean is the caller's business. It connects when
// first used, tries again every quarter of a second, and notices a silent server within four
// seconds.
//
//   channel.Call("/grpc.health.v1.Health/Check", request,
//                [](absl::StatusOr<std::string> reply) { ... });
//
// A call is sent again only if an api-server says that it did nothing, and there is another to ask.
// Callbacks run one at a time on the channel's own thread, and must not block.
class Channel {
 public:
  using OnReply = absl::AnyInvocable<void(absl::StatusOr<std::string>)>;

  struct StreamHandler {
    // Receives each reply. The next is read only after `resume` has been run, from any thread.
    absl::AnyInvocable<void(std::string message, Task resume)> on_message;
    // Runs once, after every other callback, even if the stream was cancelled.
    absl::AnyInvocable<void(absl::Status)> on_end;
  };

  explicit Channel(ChannelOptions options);
  // Cancels what is in flight, and waits for its callbacks.
  ~Channel();

  // Makes a unary call. `timeout` replaces that of the options.
  void Call(const std::string& method, std::string request, OnReply on_reply,
            std::optional<absl::Duration> timeout = std::nullopt);
  // Sends one request and receives many replies. Dropping the handle cancels the stream, though
  // callbacks may still run until `on_end` has.
  Handle Stream(const std::string& method, std::string request, StreamHandler handler);
  // Opens a call that streams both ways. Its callbacks run on `executor`, which must outlive the
  // channel, as the channel must outlive the call.
  std::unique_ptr<DuplexCall> Open(const std::string& method, Executor& executor);

  // Makes a unary call and blocks until the reply comes, so a core must not use it.
  absl::StatusOr<std::string> CallAndWait(const std::string& method, std::string request,
                                          std::optional<absl::Duration> timeout = std::nullopt);

 private:
  class Connection;
  std::shared_ptr<Connection> connection_;
};

}  // namespace pinnace
