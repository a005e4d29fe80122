#pragma once

#include <cstddef>
#include <deque>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/statusor.h>

#include "libs/base/executor.h"
#include "libs/pki/authenticator.h"
#include "services/api-server/https/http_text.h"
#include "services/api-server/https/limits.h"
#include "services/api-server/https/message.h"
#include "services/api-server/https/request_parser.h"
#include "services/api-server/https/stream.h"

namespace pinnace::api_server {

class HttpConnection;

// A server's connections, and what they share.
struct ConnectionPool {
  using List = std::list<std::shared_ptr<HttpConnection>>;

  // Serves HTTP on `stream`. At the limit of connections, it first closes the connection that has
  // been in `waiting` longest.
  void Accept(std::unique_ptr<Stream> stream);
  void DropLongestWaiting();
  void DropAll();

  Executor& executor;
  HttpsLimits limits;
  Authenticator authenticator;
  HttpHandler handler;

  // These lists own the open connections, each of which is in exactly one. In both, the connection
  // that entered its phase earliest comes first.

  // The connections in the phases kHandshake, kIdle, kHead, kBody and kClosing.
  List waiting;
  // The connections in the phase kAnswering, whose request is with the handler.
  List answering;
  size_t arriving_bytes = 0;  // The bytes of all the requests that have not fully arrived.
};

// HTTP/1.1 on one stream, a request at a time.
//
//   handshake -> idle -> head -> body -> answering -> idle ...
//                          \_______\_________\______> closing
//
// A read is always in progress, which is how a client that leaves is noticed. Each phase has a
// deadline, but an answer has one only while the client is taking none of its bytes. A handler that
// takes the connection over keeps it in `answering`, and the connection is then read only as fast
// as that handler asks.
class HttpConnection : public std::enable_shared_from_this<HttpConnection> {
 public:
  HttpConnection(ConnectionPool& pool, std::unique_ptr<Stream> stream)
      : pool_(pool), stream_(std::move(stream)) {}

  void Start();
  void Close();

 private:
  class Exchange;
  enum class Phase { kHandshake, kIdle, kHead, kBody, kAnswering, kClosing, kClosed };

  // The state of the answer to the current request.
  struct Answer {
    bool keep_alive = false;  // Whether another request may follow on this connection.
    bool head_only = false;   // Whether the request was a HEAD.
    Framing stream_framing = Framing::kChunks;  // How a body is framed if it is streamed.
    bool interactive = false;                   // See HttpResponse::interactive.
    // Whether the handler has called TakeOver(), after which the bytes are no longer HTTP.
    bool taken_over = false;
    bool complete = false;      // Whether the whole answer has been queued or sent.
    std::vector<Task> on_sent;  // Run when `output_` is next empty.
    // The handler's pending Read(), or null. It runs once, with the client's next bytes.
    absl::AnyInvocable<void(std::string)> on_read;
    Task on_gone;  // Runs if the connection closes before the answer is complete.
  };

  // Returns the pool's list for connections in `phase`.
  ConnectionPool::List& ListFor(Phase phase);
  // Moves to `phase`, and replaces the deadline with that of the new phase.
  void Enter(Phase phase);
  void CloseAfter(absl::Duration limit);
  // Sets a deadline after which the request is refused, because its `part` has not arrived.
  void RefuseAfter(absl::Duration limit, const char* part);
  void OnHandshake(Peer peer);

  // Starts a read, unless one is in progress.
  void Read();
  void OnRead(absl::string_view bytes);
  // Passes `input_` to the handler that has taken the connection over, if it is waiting for input.
  void HandOverInput();
  // Feeds `input_` to the parser, and dispatches the request once it is complete.
  absl::Status Parse();
  // Authenticates a request whose headers have arrived, and gets ready for its body.
  absl::Status AcceptHead();
  absl::StatusOr<Identity> Authenticate(const HttpFields& headers);
  // Counts `bytes` of the arriving request against the limit that the pool shares.
  absl::Status ChargeArrivingBytes(size_t bytes);
  // Gives the complete request to the handler.
  absl::Status Dispatch();
  // Frees what the arriving request holds.
  void ForgetRequest();
  // Answers with `error` and ends the connection, because what is left of the request cannot be
  // told from the next request.
  void Refuse(const absl::Status& error);

  void SendWhole(HttpResponse response);
  void SendChunk(std::string chunk);
  // Queues `bytes` for the client. OnDrained() follows, even if there are none.
  void Send(std::string bytes);
  void Flush();
  // Sets the deadline by which the client must take more of `output_`.
  void SetStallDeadline();
  void OnWritten(size_t size);
  void OnDrained();

  ConnectionPool& pool_;
  const std::unique_ptr<Stream> stream_;
  ConnectionPool::List::iterator place_;  // This connection's entry in ListFor(phase_).
  Phase phase_ = Phase::kHandshake;
  Timer deadline_;
  Peer peer_;
  bool reading_ = false;  // Whether a Stream::Read() is in progress.

  // The request that is arriving.
  std::string input_;  // The bytes that have been read and not yet parsed or handed over.
  std::optional<RequestParser> parser_;
  Identity caller_;
  size_t charged_bytes_ = 0;  // This connection's share of `pool_.arriving_bytes`.

  Answer answer_;
  std::deque<std::string> output_;  // The pieces that have yet to be sent. None is empty.
  size_t written_ = 0;              // How many bytes of the first piece have been sent.
  // True from a Flush() until its OnWritten(). Meanwhile Send() only queues.
  bool writing_ = false;
};

}  // namespace pinnace::api_server
