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

  // Serves HTTP on the stream, after making room if need be.
  void Adopt(std::unique_ptr<Stream> stream);
  void DropLongestWaiting();
  void DropAll();

  Executor& executor;
  HttpsLimits limits;
  Authenticator authenticator;
  HttpHandler handler;

  List waiting;    // Silent, idle, still sending or refused; the oldest first.
  List answering;  // The handler has their request.
  size_t arriving_bytes = 0;
};

// HTTP/1.1 on one stream, a request at a time.
//
//   handshake -> idle -> head -> body -> answering -> idle ...
//                          \_______\_________\______> closing
//
// A read is always in progress, which is how a client that leaves is noticed. Each phase has a
// deadline, but an answer has one only while the client is taking none of its bytes. A handler that
// takes the connection over stays in `answering`, and is read for only as fast as it asks.
class HttpConnection : public std::enable_shared_from_this<HttpConnection> {
 public:
  HttpConnection(ConnectionPool& pool, std::unique_ptr<Stream> stream)
      : pool_(pool), stream_(std::move(stream)) {}

  void Start();
  void Close();

 private:
  class Exchange;
  enum class Phase { kHandshake, kIdle, kHead, kBody, kAnswering, kClosing, kClosed };

  void Enter(Phase phase);
  void CloseAfter(absl::Duration limit);
  void OnHandshake(Peer peer);

  void Read();
  void OnRead(absl::string_view bytes);
  void HandOverInput();
  absl::Status Parse();
  absl::Status AcceptHead();
  absl::StatusOr<Identity> Identify(const HttpFields& headers);
  absl::Status Charge(size_t bytes);
  absl::Status Dispatch();
  void ForgetRequest();
  void Refuse(const absl::Status& error);

  void SendWhole(HttpResponse response);
  void SendChunk(std::string chunk);
  void Send(std::string bytes);
  void Flush();
  void LimitStall();
  void OnWritten(size_t size);
  void OnDrained();

  ConnectionPool& pool_;
  const std::unique_ptr<Stream> stream_;
  ConnectionPool::List::iterator place_;
  Phase phase_ = Phase::kHandshake;
  Timer deadline_;
  Peer peer_;
  bool reading_ = false;

  std::string input_;  // Read, and not yet parsed.
  std::optional<RequestParser> parser_;
  Identity caller_;
  size_t charged_bytes_ = 0;

  struct Answer {
    bool keep_alive = false;
    bool head_only = false;
    Framing streaming = Framing::kChunks;
    bool patient = false;
    bool taken_over = false;
    bool complete = false;  // All of it is in `output_` or beyond.
    std::vector<Task> on_sent;
    absl::AnyInvocable<void(std::string)> on_read;
    Task on_gone;
  };
  Answer answer_;

  std::deque<std::string> output_;
  size_t written_ = 0;  // Of the first piece.
  bool writing_ = false;
};

}  // namespace pinnace::api_server
