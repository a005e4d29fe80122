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
  // HOST:PORT, or unix:PATH for a socket, which has no TLS. Of several, separated by commas, one is
  // used until it fails.
  std::string address;
  // The CA, and either a certificate or a token; with neither, the caller is anonymous.
  Credentials credentials;
  // Whether a call fails at once when the server cannot be reached, as a person would want.
  // Otherwise it waits a second for the connection, and goes out the moment there is one.
  bool fail_fast = false;
  absl::Duration timeout = absl::Seconds(30);  // For a call, but not for a stream.
  std::string server_name;  // What the server's certificate must name, if not the address's host.
  // The next three are for a server that is not of the cluster.
  bool plaintext = false;  // No TLS, and no pings.
  bool pings = true;
  int max_reply_bytes = -1;
  std::map<std::string, std::string> headers;  // For every call. Names are in lower case.
};

// A gRPC connection that carries bytes: what they mean is the caller's business. It connects when
// first used, tries again every quarter of a second, and notices a silent server within four.
//
//   channel.Call("/grpc.health.v1.Health/Check", request, [](absl::StatusOr<std::string> reply)
//   {});
//
// A call is sent again only if an api-server says that it did nothing, and there is another to ask.
// Callbacks run one at a time on the channel's own thread, and must not block.
class Channel {
 public:
  using OnReply = absl::AnyInvocable<void(absl::StatusOr<std::string>)>;

  struct StreamHandler {
    // The next message is read only after `resume` has been run, from any thread.
    absl::AnyInvocable<void(std::string message, Task resume)> on_message;
    absl::AnyInvocable<void(absl::Status)> on_end;  // The last call, made even when cancelled.
  };

  explicit Channel(ChannelOptions options);
  // Cancels what is in flight, and waits for its callbacks.
  ~Channel();

  void Call(const std::string& method, std::string request, OnReply on_reply,
            std::optional<absl::Duration> timeout = std::nullopt);
  // Sends one request and receives many replies. Dropping the handle cancels the stream, though
  // callbacks may still run until `on_end` has.
  Handle Stream(const std::string& method, std::string request, StreamHandler handler);
  // Opens a call that streams both ways. Its callbacks run on `executor`, which must outlive the
  // channel, as the channel must outlive the call.
  std::unique_ptr<DuplexCall> Open(const std::string& method, Executor& executor);

  // Blocks until the reply comes, so it is not for cores.
  absl::StatusOr<std::string> CallAndWait(const std::string& method, std::string request,
                                          std::optional<absl::Duration> timeout = std::nullopt);

 private:
  class Connection;
  std::shared_ptr<Connection> connection_;
};

}  // namespace pinnace
