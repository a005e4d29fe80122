#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "services/api-server/https/limits.h"
#include "services/api-server/https/message.h"

namespace pinnace::api_server {

// A request as it was sent.
struct RawRequest {
  std::string method;
  std::string target;
  HttpFields headers;  // Names are in lower case.
  std::string body;    // Without its chunk framing.
  bool is_http_1_0 = false;
  bool keep_alive = false;
};

// Reads one HTTP/1 request from bytes that arrive in any pieces. It holds only what has arrived,
// whatever length is declared.
class RequestParser {
 public:
  explicit RequestParser(const HttpsLimits& limits);
  ~RequestParser();

  // Parses the start of `input`, and returns how many bytes it used. Offer the unused bytes again,
  // with whatever follows them. A call stops at the end of the head, and at the end of the request.
  // An error is an API error, after which the parser is of no more use.
  absl::StatusOr<size_t> Feed(absl::string_view input);

  bool has_head() const;
  bool done() const;
  RawRequest& request();

 private:
  class Beast;
  std::unique_ptr<Beast> beast_;
};

// Returns the reason phrase of a status code: "Not Found" for 404.
absl::string_view ReasonPhrase(int code);

}  // namespace pinnace::api_server
