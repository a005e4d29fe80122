#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include <absl/status/status.h>
#include <absl/strings/string_view.h>

#include "libs/http/response.h"

namespace pinnace::http {

// Reads one HTTP/1.1 response as its bytes arrive, skipping interim (1xx) responses.
//
//   parser.Feed("HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{");
//   parser.Feed("}");  // Now done() is true, and response().body is "{}".
class ResponseParser {
 public:
  // The most that the status line and the headers may take, and likewise the trailers.
  static constexpr size_t kMaxHeadBytes = 64 << 10;

  explicit ResponseParser(size_t max_body_bytes);
  ~ResponseParser();

  absl::Status Feed(absl::string_view bytes);
  // Says that no more bytes will come. Fails unless the response may end here.
  absl::Status FeedEnd();

  bool done() const;
  // Whether the connection can take another request. Call this once the response is done.
  bool keep_alive() const;
  Response& response();

 private:
  class Beast;

  const size_t max_body_bytes_;
  std::unique_ptr<Beast> beast_;
  std::string unparsed_;
};

}  // namespace pinnace::http
