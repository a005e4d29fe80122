#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "libs/base/executor.h"
#include "libs/http/response.h"
#include "libs/http/response_parser.h"
#include "libs/http/tls_session.h"
#include "libs/http/transport.h"

namespace pinnace::http {

// HTTP/1.1 over TLS over a transport, one request at a time. Its callbacks run on the transport's
// executor, never from inside a call, and may destroy the connection.
class Connection {
 public:
  Connection(std::unique_ptr<Transport> transport, const Trust& trust,
             absl::string_view server_name);

  // Sends the bytes of a request. The connection must be new or reusable.
  void RoundTrip(std::string request, size_t max_body_bytes, OnResponse on_response);

  // Whether the last request was answered in a way that allows another.
  bool reusable() const { return reusable_; }
  // Whether any of the response to the last request arrived.
  bool response_began() const { return response_began_; }

  // Sets what to do if the connection stops being reusable before the next request.
  void OnLost(Task on_lost) { on_lost_ = std::move(on_lost); }

 private:
  void ReadNext();
  void OnRead(const absl::StatusOr<std::string>& bytes);
  absl::StatusOr<std::string> Decrypt(const absl::StatusOr<std::string>& bytes);
  void ContinueResponse(const absl::StatusOr<std::string>& plaintext);
  void Flush();

  const std::unique_ptr<Transport> transport_;
  TlsSession tls_;
  std::optional<ResponseParser> parser_;  // Present while a response is awaited.
  OnResponse on_response_;
  Task on_lost_ = [] {};
  bool ended_ = false;  // Whether the server has closed the connection.
  bool reusable_ = false;
  bool response_began_ = false;
};

}  // namespace pinnace::http
