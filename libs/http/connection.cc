#include "libs/http/connection.h"

#include <utility>

namespace pinnace::http {

Connection::Connection(std::unique_ptr<Transport> transport, const Trust& trust,
                       absl::string_view server_name)
    : transport_(std::move(transport)), tls_(trust, server_name) {
  ReadNext();
}

void Connection::RoundTrip(std::string request, size_t max_body_bytes, OnResponse on_response) {
  parser_.emplace(max_body_bytes);
  on_response_ = std::move(on_response);
  reusable_ = false;
  response_began_ = false;
  tls_.Send(std::move(request));
  Flush();
}

// A read is pending between requests too, so that the end of an idle connection is noticed.
void Connection::ReadNext() {
  transport_->Read([this](const absl::StatusOr<std::string>& bytes) { OnRead(bytes); });
}

void Connection::OnRead(const absl::StatusOr<std::string>& bytes) {
  const absl::StatusOr<std::string> plaintext = Decrypt(bytes);
  const bool is_open = plaintext.ok() && !ended_;
  if (is_open) ReadNext();
  if (parser_) {
    ContinueResponse(plaintext);
  } else if (!is_open || !plaintext->empty()) {
    reusable_ = false;
    Task on_lost = std::exchange(on_lost_, [] {});
    on_lost();
  }
}

absl::StatusOr<std::string> Connection::Decrypt(const absl::StatusOr<std::string>& bytes) {
  if (!bytes.ok()) return bytes.status();
  absl::StatusOr<std::string> plaintext = tls_.Receive(*bytes);
  ended_ = bytes->empty() || tls_.closed();
  Flush();
  return plaintext;
}

void Connection::ContinueResponse(const absl::StatusOr<std::string>& plaintext) {
  absl::Status status = plaintext.status();
  if (status.ok() && !plaintext->empty()) {
    response_began_ = true;
    status = parser_->Feed(*plaintext);
  }
  if (status.ok() && ended_) status = parser_->FeedEnd();
  if (status.ok() && !parser_->done()) return;

  absl::StatusOr<Response> response = std::move(parser_->response());
  if (!status.ok()) response = status;
  reusable_ = status.ok() && !ended_ && parser_->keep_alive();
  parser_.reset();
  OnResponse on_response = std::exchange(on_response_, nullptr);
  on_response(std::move(response));
}

void Connection::Flush() {
  std::string outgoing = tls_.TakeOutgoing();
  if (!outgoing.empty()) transport_->Write(std::move(outgoing));
}

}  // namespace pinnace::http
