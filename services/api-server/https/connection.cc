#include "services/api-server/https/connection.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "services/api-server/https/failure.h"

namespace pinnace::api_server {
namespace {

// For a body of up to this size, joining it to its head costs less than a second write.
constexpr size_t kMaxJoinedBody = 64 << 10;

// The share of HttpsLimits::connections that may be answering at once. The remainder ensures that a
// new connection always finds a waiting one to displace.
constexpr size_t kMaxAnsweringPercent = 90;

}  // namespace

void ConnectionPool::Accept(std::unique_ptr<Stream> stream) {
  if (waiting.size() + answering.size() >= limits.connections) DropLongestWaiting();
  std::make_shared<HttpConnection>(*this, std::move(stream))->Start();
}

void ConnectionPool::DropLongestWaiting() {
  if (!waiting.empty()) waiting.front()->Close();
}

void ConnectionPool::DropAll() {
  while (!answering.empty()) answering.front()->Close();
  while (!waiting.empty()) waiting.front()->Close();
}

// The handler's side of one answer. It does not keep the connection alive, so a handler may drop it
// on any thread.
class HttpConnection::Exchange final : public HttpExchange {
 public:
  explicit Exchange(HttpConnection& connection)
      : executor_(connection.pool_.executor), connection_(connection.weak_from_this()) {}

  void Respond(HttpResponse response) override {
    if (const auto connection = AnsweringConnection()) connection->SendWhole(std::move(response));
    answered_ = true;
  }

  void Start(HttpResponse response) override {
    const auto connection = AnsweringConnection();
    if (!connection) return;
    Answer& answer = connection->answer_;
    // A HEAD request gets no last chunk, so its stream ends only when the client leaves.
    if (answer.head_only) answer.keep_alive = false;
    answer.interactive = response.interactive;
    connection->Send(FormatHead(response, answer.stream_framing, answer.keep_alive));
    connection->SendChunk(std::move(response.body));
  }

  void Write(std::string chunk, Task on_sent) override {
    const auto connection = AnsweringConnection();
    if (!connection) return;
    if (on_sent) connection->answer_.on_sent.push_back(std::move(on_sent));
    connection->SendChunk(std::move(chunk));
  }

  void Finish() override {
    const auto connection = AnsweringConnection();
    answered_ = true;
    if (!connection) return;
    Answer& answer = connection->answer_;
    answer.complete = true;
    if (answer.taken_over) connection->input_.clear();
    const bool needs_last_chunk = answer.stream_framing == Framing::kChunks && !answer.head_only;
    connection->Send(needs_last_chunk ? "0\r\n\r\n" : "");
    connection->Read();
  }

  void Abort() override {
    if (const auto connection = AnsweringConnection()) {
      executor_.Post([connection] { connection->Close(); });
    }
    answered_ = true;
  }

  void TakeOver() override {
    const auto connection = AnsweringConnection();
    if (!connection) return;
    Answer& answer = connection->answer_;
    answer.keep_alive = false;
    answer.head_only = false;
    answer.interactive = true;
    answer.taken_over = true;
    answer.stream_framing = Framing::kEndOfConnection;
  }

  void Read(absl::AnyInvocable<void(std::string)> on_read) override {
    const auto connection = AnsweringConnection();
    if (!connection) return;
    connection->answer_.on_read = std::move(on_read);
    if (!connection->input_.empty()) {
      executor_.Post([connection] { connection->HandOverInput(); });
    }
  }

  void OnGone(Task handler) override {
    if (const auto connection = AnsweringConnection()) {
      connection->answer_.on_gone = std::move(handler);
    } else if (!answered_) {
      executor_.Post(std::move(handler));
    }
  }

 private:
  // Returns the connection, or null if the answer is over or the client has gone.
  std::shared_ptr<HttpConnection> AnsweringConnection() const {
    if (answered_) return nullptr;
    std::shared_ptr<HttpConnection> connection = connection_.lock();
    if (connection == nullptr || connection->phase_ != Phase::kAnswering) return nullptr;
    return connection;
  }

  Executor& executor_;
  const std::weak_ptr<HttpConnection> connection_;
  bool answered_ = false;  // Whether Respond(), Finish() or Abort() has been called.
};

void HttpConnection::Start() {
  place_ = pool_.waiting.insert(pool_.waiting.end(), shared_from_this());
  Enter(Phase::kHandshake);
  stream_->Handshake(
      [self = shared_from_this()](Peer peer) { self->OnHandshake(std::move(peer)); });
}

void HttpConnection::Close() {
  if (phase_ == Phase::kClosed) return;
  const auto keep_alive = shared_from_this();  // The pool may hold the last other reference.
  ListFor(phase_).erase(place_);
  phase_ = Phase::kClosed;
  deadline_.Cancel();
  ForgetRequest();
  stream_->Close();
  Answer answer = std::exchange(answer_, {});
  if (answer.on_gone && !answer.complete) answer.on_gone();
}

ConnectionPool::List& HttpConnection::ListFor(Phase phase) {
  return phase == Phase::kAnswering ? pool_.answering : pool_.waiting;
}

void HttpConnection::Enter(Phase phase) {
  ConnectionPool::List& new_list = ListFor(phase);
  new_list.splice(new_list.end(), ListFor(phase_), place_);
  phase_ = phase;

  switch (phase) {
    case Phase::kHandshake:
      CloseAfter(pool_.limits.handshake);
      break;
    case Phase::kIdle:
      CloseAfter(pool_.limits.idle);
      break;
    case Phase::kHead:
      RefuseAfter(pool_.limits.head, "headers");
      break;
    case Phase::kBody:
      RefuseAfter(pool_.limits.body, "body");
      break;
    case Phase::kClosing:
      CloseAfter(pool_.limits.linger);
      break;
    case Phase::kAnswering:
    case Phase::kClosed:
      deadline_.Cancel();
      break;
  }
}

void HttpConnection::RefuseAfter(absl::Duration limit, const char* part) {
  deadline_ = pool_.executor.RunAfter(limit, [this, limit, part] {
    Refuse(HttpError(408, absl::StrCat("the request's ", part, " did not arrive within ",
                                       absl::FormatDuration(limit))));
  });
}

void HttpConnection::CloseAfter(absl::Duration limit) {
  deadline_ = pool_.executor.RunAfter(limit, [this] { Close(); });
}

void HttpConnection::OnHandshake(Peer peer) {
  if (phase_ == Phase::kClosed || peer.kind == Peer::Kind::kGone) {
    Close();
    return;
  }
  peer_ = std::move(peer);
  if (peer_.kind == Peer::Kind::kPlainText) {
    Refuse(HttpError(400, "this port speaks HTTPS only: begin the URL with https://"));
  } else {
    Enter(Phase::kIdle);
  }
  Read();
}

void HttpConnection::Read() {
  if (reading_) return;
  reading_ = true;
  stream_->Read([self = shared_from_this()](absl::string_view bytes) { self->OnRead(bytes); });
}

void HttpConnection::OnRead(absl::string_view bytes) {
  reading_ = false;
  if (phase_ == Phase::kClosed || bytes.empty()) {
    Close();
    return;
  }
  if (answer_.taken_over && !answer_.complete) {
    absl::StrAppend(&input_, bytes);
    HandOverInput();
    return;
  }
  if (phase_ == Phase::kAnswering) {
    // A client that is far ahead of its answers must send the rest again, on a new connection.
    if (input_.size() > pool_.limits.small_request_bytes) answer_.keep_alive = false;
    if (answer_.keep_alive) absl::StrAppend(&input_, bytes);
  } else if (phase_ != Phase::kClosing) {
    absl::StrAppend(&input_, bytes);
    absl::Status status = ChargeArrivingBytes(bytes.size());
    if (status.ok()) status = Parse();
    if (!status.ok()) Refuse(status);
  }
  Read();
}

void HttpConnection::HandOverInput() {
  if (answer_.on_read && !input_.empty()) {
    auto on_read = std::exchange(answer_.on_read, nullptr);
    std::string bytes = std::exchange(input_, {});
    on_read(std::move(bytes));
    Read();
  }
  SetStallDeadline();
}

absl::Status HttpConnection::Parse() {
  while (!input_.empty()) {
    if (phase_ == Phase::kIdle) {
      parser_.emplace(pool_.limits);
      Enter(Phase::kHead);
    }
    const absl::StatusOr<size_t> used = parser_->Feed(input_);
    if (!used.ok()) return used.status();
    input_.erase(0, *used);
    if (phase_ == Phase::kHead && parser_->has_head()) {
      if (absl::Status status = AcceptHead(); !status.ok()) return status;
    }
    if (parser_->done()) return Dispatch();
    if (*used == 0) break;
  }
  return absl::OkStatus();
}

absl::Status HttpConnection::AcceptHead() {
  const RawRequest& request = parser_->request();
  absl::StatusOr<Identity> caller = Authenticate(request.headers);
  if (!caller.ok()) {
    return HttpError(401, absl::StrCat("Unauthorized: ", caller.status().message()));
  }
  caller_ = *std::move(caller);
  if (parser_->done()) return absl::OkStatus();

  if (const auto expect = FindField(request.headers, "expect"); expect && !request.is_http_1_0) {
    if (!absl::EqualsIgnoreCase(*expect, "100-continue")) {
      return HttpError(417, "the only expectation that is met is 100-continue");
    }
    Send("HTTP/1.1 100 Continue\r\n\r\n");
  }
  Enter(Phase::kBody);
  return absl::OkStatus();
}

absl::StatusOr<Identity> HttpConnection::Authenticate(const HttpFields& headers) {
  const auto token = FindField(headers, "authorization");
  if (!token && peer_.kind == Peer::Kind::kNoCertificate) return Identity();
  if (!token && peer_.kind == Peer::Kind::kForeignCertificate) {
    return absl::UnauthenticatedError("the client certificate is not valid in this cluster");
  }
  const absl::StatusOr<Authenticator::Caller> caller =
      token ? pool_.authenticator.ByToken(*token)
            : pool_.authenticator.ByCertificate(peer_.certificate);
  if (!caller.ok()) return caller.status();
  return **caller;
}

absl::Status HttpConnection::ChargeArrivingBytes(size_t bytes) {
  charged_bytes_ += bytes;
  pool_.arriving_bytes += bytes;
  if (charged_bytes_ <= pool_.limits.small_request_bytes ||
      pool_.arriving_bytes <= pool_.limits.arriving_bytes) {
    return absl::OkStatus();
  }
  return HttpError(429, "too many large requests are arriving at once; try again");
}

absl::Status HttpConnection::Dispatch() {
  const size_t max_answering = pool_.limits.connections * kMaxAnsweringPercent / 100;
  if (pool_.answering.size() >= max_answering) {
    return HttpError(429, absl::StrCat("the limit of ", max_answering,
                                       " watches and requests at once is reached; try again"));
  }
  RawRequest& raw = parser_->request();
  const bool head_only = raw.method == "HEAD";
  HttpRequest request{.method = head_only ? "GET" : raw.method,
                      .headers = std::move(raw.headers),
                      .body = std::move(raw.body),
                      .caller = std::move(caller_)};
  if (absl::Status status = DecodeTarget(raw.target, request); !status.ok()) return status;
  answer_ = {.keep_alive = raw.keep_alive,
             .head_only = head_only,
             .stream_framing = raw.is_http_1_0 ? Framing::kEndOfConnection : Framing::kChunks};
  ForgetRequest();
  Enter(Phase::kAnswering);
  pool_.handler(std::move(request), std::make_shared<Exchange>(*this));
  return absl::OkStatus();
}

void HttpConnection::ForgetRequest() {
  parser_.reset();
  input_.shrink_to_fit();
  pool_.arriving_bytes -= charged_bytes_;
  charged_bytes_ = 0;
}

void HttpConnection::Refuse(const absl::Status& error) {
  answer_ = {.head_only = parser_ && parser_->request().method == "HEAD"};
  input_.clear();
  ForgetRequest();
  Enter(Phase::kClosing);
  SendWhole(ErrorResponse(error));
}

void HttpConnection::SendWhole(HttpResponse response) {
  answer_.complete = true;
  std::string head = FormatHead(response, Framing::kLength, answer_.keep_alive);
  if (answer_.head_only) {
    Send(std::move(head));
  } else if (response.body.size() <= kMaxJoinedBody) {
    Send(std::move(head) + response.body);
  } else {
    Send(std::move(head));
    Send(std::move(response.body));
  }
}

void HttpConnection::SendChunk(std::string chunk) {
  if (answer_.head_only || chunk.empty()) {
    Send("");
  } else if (answer_.stream_framing == Framing::kChunks) {
    Send(absl::StrCat(absl::Hex(chunk.size()), "\r\n", chunk, "\r\n"));
  } else {
    Send(std::move(chunk));
  }
}

void HttpConnection::Send(std::string bytes) {
  if (!bytes.empty()) output_.push_back(std::move(bytes));
  if (!writing_) Flush();
}

void HttpConnection::Flush() {
  writing_ = true;
  if (output_.empty()) {
    pool_.executor.Post([self = shared_from_this()] { self->OnWritten(0); });
    return;
  }
  SetStallDeadline();
  stream_->Write(absl::string_view(output_.front()).substr(written_),
                 [self = shared_from_this()](size_t size) {
                   if (size == 0) {
                     self->Close();
                   } else {
                     self->OnWritten(size);
                   }
                 });
}

void HttpConnection::SetStallDeadline() {
  if (phase_ != Phase::kAnswering || output_.empty()) return;
  // The long limit does not apply when both directions are stuck: a proxy in between, such as
  // Docker's, then never passes on that its client has gone.
  const bool waits_long = answer_.interactive && input_.empty();
  CloseAfter(waits_long ? pool_.limits.stalled_interactive_reader : pool_.limits.stalled_reader);
}

void HttpConnection::OnWritten(size_t size) {
  if (phase_ == Phase::kClosed) return;
  writing_ = false;
  written_ += size;
  if (!output_.empty() && written_ == output_.front().size()) {
    output_.pop_front();
    written_ = 0;
  }
  if (output_.empty()) {
    OnDrained();
  } else {
    Flush();
  }
}

void HttpConnection::OnDrained() {
  if (phase_ == Phase::kClosing) {
    stream_->EndWriting();
    return;
  }
  if (phase_ != Phase::kAnswering) return;
  deadline_.Cancel();
  if (!answer_.complete) {
    std::vector<Task> on_sent = std::exchange(answer_.on_sent, {});
    for (Task& task : on_sent) task();
    return;
  }
  Answer finished = std::exchange(answer_, {});
  if (!finished.keep_alive) {
    Enter(Phase::kClosing);
    // The client of an upgraded connection pings while it reads. A closed socket would answer with
    // a reset, which wipes out what the client has yet to read.
    if (finished.taken_over) CloseAfter(pool_.limits.stalled_interactive_reader);
    stream_->EndWriting();
    return;
  }
  finished = {};  // Frees whatever its callbacks own before the next request begins.
  Enter(Phase::kIdle);
  if (absl::Status status = Parse(); !status.ok()) Refuse(status);
}

}  // namespace pinnace::api_server
