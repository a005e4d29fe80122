#include "services/api-server/https/request_parser.h"

#include <cstdint>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/status.hpp>

#include "services/api-server/https/failure.h"

namespace pinnace::api_server {

namespace http = boost::beast::http;

class RequestParser::Beast final : public http::basic_parser<true> {
 public:
  explicit Beast(const HttpsLimits& limits) : limits_(limits) {
    header_limit(static_cast<uint32_t>(limits.head_bytes));
    body_limit(limits.body_bytes);
  }

  absl::StatusOr<size_t> Feed(absl::string_view input) {
    const bool in_head = !is_header_done();
    eager(!in_head);
    Error error;
    const size_t used = put(boost::asio::const_buffer(input.data(), input.size()), error);
    // Beast limits the request line and the headers separately, and does not limit a chunk's
    // header.
    if (in_head) head_bytes_ += used;
    const bool needs_more = error == http::error::need_more;
    const bool head_too_large =
        error == http::error::header_limit || head_bytes_ > limits_.head_bytes;
    const bool line_too_long = needs_more && input.size() - used > limits_.head_bytes;
    if (head_too_large || line_too_long) {
      return HttpError(
          431, absl::StrCat("the request line and headers are too large: the limit is ",
                            limits_.head_bytes, " bytes and ", limits_.header_fields, " headers"));
    }
    if (error == http::error::body_limit) {
      return HttpError(413,
                       absl::StrCat("Request entity too large: limit is ", limits_.body_bytes));
    }
    if (error && !needs_more) {
      return HttpError(400, absl::StrCat("the request is not valid HTTP/1.1: ", error.message()));
    }
    return used;
  }

  RawRequest& request() { return request_; }

 private:
  using Error = boost::beast::error_code;
  using Text = boost::beast::string_view;

  void on_request_impl(http::verb, Text method, Text target, int version, Error&) override {
    request_.method.assign(method.data(), method.size());
    request_.target.assign(target.data(), target.size());
    request_.is_http_1_0 = version == 10;
  }

  void on_field_impl(http::field, Text name, Text value, Error& error) override {
    const bool is_trailer = is_header_done();
    if (is_trailer) return;
    if (request_.headers.size() == limits_.header_fields) {
      error = http::error::header_limit;
      return;
    }
    request_.headers.emplace_back(absl::AsciiStrToLower({name.data(), name.size()}),
                                  std::string(value.data(), value.size()));
  }

  void on_header_impl(Error& error) override {
    request_.keep_alive = keep_alive() && !request_.is_http_1_0;
    // Beast would read a body with any transfer encoding but chunked as the next request.
    if (!chunked() && FindField(request_.headers, "transfer-encoding")) {
      error = http::error::bad_transfer_encoding;
    }
  }

  size_t on_body_impl(Text bytes, Error&) override {
    request_.body.append(bytes.data(), bytes.size());
    return bytes.size();
  }

  size_t on_chunk_body_impl(uint64_t, Text bytes, Error& error) override {
    return on_body_impl(bytes, error);
  }

  void on_response_impl(int, Text, int, Error&) override {}
  void on_body_init_impl(const boost::optional<uint64_t>&, Error&) override {}
  void on_chunk_header_impl(uint64_t, Text, Error&) override {}
  void on_finish_impl(Error&) override {}

  const HttpsLimits limits_;
  size_t head_bytes_ = 0;
  RawRequest request_;
};

RequestParser::RequestParser(const HttpsLimits& limits) : beast_(std::make_unique<Beast>(limits)) {}
RequestParser::~RequestParser() = default;

absl::StatusOr<size_t> RequestParser::Feed(absl::string_view input) { return beast_->Feed(input); }
bool RequestParser::has_head() const { return beast_->is_header_done(); }
bool RequestParser::done() const { return beast_->is_done(); }
RawRequest& RequestParser::request() { return beast_->request(); }

absl::string_view ReasonPhrase(int code) {
  const boost::beast::string_view phrase = http::obsolete_reason(static_cast<http::status>(code));
  return {phrase.data(), phrase.size()};
}

}  // namespace pinnace::api_server
