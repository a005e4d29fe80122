#include "libs/http/response_parser.h"

#include <cstdint>

#include <absl/strings/str_cat.h>
#include <boost/beast/http/basic_parser.hpp>

namespace pinnace::http {

namespace beast = boost::beast;

class ResponseParser::Beast final : public beast::http::basic_parser<false> {
 public:
  explicit Beast(size_t max_body_bytes) : max_body_bytes_(max_body_bytes) {
    header_limit(kMaxHeadBytes);
    body_limit(max_body_bytes);
  }

  // Parses the next part of the response, and returns how many bytes that took. A count of 0 means
  // that more are needed.
  absl::StatusOr<size_t> Parse(absl::string_view input) {
    const bool in_head = !is_header_done();
    Error error;
    const size_t used = put(boost::asio::const_buffer(input.data(), input.size()), error);
    // Beast limits only the part of the head that it is given at once, and no chunk's header.
    if (in_head) head_bytes_ += used;
    const bool needs_more = error == beast::http::error::need_more;
    const bool line_too_long = needs_more && input.size() - used > kMaxHeadBytes;
    if (error == beast::http::error::header_limit || head_bytes_ > kMaxHeadBytes || line_too_long) {
      return absl::ResourceExhaustedError(
          absl::StrCat("the response's headers are larger than ", kMaxHeadBytes, " bytes"));
    }
    if (error == beast::http::error::body_limit) {
      return absl::ResourceExhaustedError(
          absl::StrCat("the response's body is larger than ", max_body_bytes_, " bytes"));
    }
    if (error && !needs_more) {
      return absl::UnavailableError(absl::StrCat("malformed HTTP response: ", error.message()));
    }
    return used;
  }

  bool is_interim() const { return is_done() && response_.status / 100 == 1; }
  Response& response() { return response_; }

 private:
  using Error = beast::error_code;
  using Text = beast::string_view;

  void on_response_impl(int status, Text, int, Error&) override { response_.status = status; }

  size_t on_body_impl(Text bytes, Error&) override {
    response_.body.append(bytes.data(), bytes.size());
    return bytes.size();
  }

  size_t on_chunk_body_impl(uint64_t, Text bytes, Error& error) override {
    return on_body_impl(bytes, error);
  }

  void on_request_impl(beast::http::verb, Text, Text, int, Error&) override {}
  void on_field_impl(beast::http::field, Text, Text, Error&) override {}
  void on_header_impl(Error&) override {}
  void on_body_init_impl(const boost::optional<uint64_t>&, Error&) override {}
  void on_chunk_header_impl(uint64_t, Text, Error&) override {}
  void on_finish_impl(Error&) override {}

  const size_t max_body_bytes_;
  size_t head_bytes_ = 0;
  Response response_;
};

ResponseParser::ResponseParser(size_t max_body_bytes)
    : max_body_bytes_(max_body_bytes), beast_(std::make_unique<Beast>(max_body_bytes)) {}
ResponseParser::~ResponseParser() = default;

absl::Status ResponseParser::Feed(absl::string_view bytes) {
  unparsed_.append(bytes.data(), bytes.size());
  absl::string_view rest = unparsed_;
  while (!rest.empty() && !done()) {
    const absl::StatusOr<size_t> used = beast_->Parse(rest);
    if (!used.ok()) return used.status();
    if (*used == 0) break;
    rest.remove_prefix(*used);
    if (beast_->is_interim()) beast_ = std::make_unique<Beast>(max_body_bytes_);
  }
  unparsed_.erase(0, unparsed_.size() - rest.size());
  return absl::OkStatus();
}

absl::Status ResponseParser::FeedEnd() {
  if (done()) return absl::OkStatus();
  if (beast_->is_header_done()) {
    beast::error_code error;
    beast_->put_eof(error);
    if (!error) return absl::OkStatus();
  }
  return absl::UnavailableError(beast_->got_some()
                                    ? "the server closed the connection amid its response"
                                    : "the server closed the connection without a response");
}

bool ResponseParser::done() const { return beast_->is_done(); }
bool ResponseParser::keep_alive() const { return beast_->keep_alive() && unparsed_.empty(); }
Response& ResponseParser::response() { return beast_->response(); }

}  // namespace pinnace::http
