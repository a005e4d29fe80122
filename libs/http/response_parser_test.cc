#include "libs/http/response_parser.h"

#include <string>

#include <absl/strings/str_cat.h>
#include <gtest/gtest.h>

namespace pinnace::http {
namespace {

// Feeds `bytes` in pieces, and then their end. The limit on the body is 8 bytes.
std::string ParseInPieces(absl::string_view bytes, size_t piece_bytes) {
  ResponseParser parser(8);
  absl::Status status;
  for (size_t start = 0; start < bytes.size() && status.ok(); start += piece_bytes) {
    status = parser.Feed(bytes.substr(start, piece_bytes));
  }
  if (status.ok()) status = parser.FeedEnd();
  if (!status.ok()) return std::string(status.message());
  return absl::StrCat(parser.response().status, " [", parser.response().body, "]",
                      parser.keep_alive() ? " keep" : "");
}

TEST(ResponseParserTest, ReadsAResponseHoweverItIsCut) {
  const std::string ok = "HTTP/1.1 200 OK\r\n";
  const std::string chunked = ok + "Transfer-Encoding: chunked\r\n\r\n";
  const std::string long_line(ResponseParser::kMaxHeadBytes + 1, '1');
  const struct {
    std::string name;
    std::string bytes;
    std::string want;
  } cases[] = {
      {"a length", ok + "Content-Length: 2\r\n\r\n{}", "200 [{}] keep"},
      {"no body", "HTTP/1.1 204 No Content\r\n\r\n", "204 [] keep"},
      {"chunks", chunked + "1\r\n{\r\n1\r\n}\r\n0\r\nTrailer: a\r\n\r\n", "200 [{}] keep"},
      {"a body up to the end", ok + "\r\n{}", "200 [{}]"},
      {"HTTP/1.0", "HTTP/1.0 200 OK\r\nContent-Length: 2\r\n\r\n{}", "200 [{}]"},
      {"told to close", ok + "Connection: close\r\nContent-Length: 0\r\n\r\n", "200 []"},
      {"bytes after it", ok + "Content-Length: 2\r\n\r\n{}x", "200 [{}]"},
      {"an interim response", "HTTP/1.1 100 Continue\r\n\r\n" + ok + "Content-Length: 1\r\n\r\na",
       "200 [a] keep"},
      {"nothing", "", "the server closed the connection without a response"},
      {"half a head", ok, "the server closed the connection amid its response"},
      {"half a body", ok + "Content-Length: 2\r\n\r\n{",
       "the server closed the connection amid its response"},
      {"no last chunk", chunked + "1\r\n{\r\n",
       "the server closed the connection amid its response"},
      {"not HTTP", "SSH-2.0-OpenSSH\r\n\r\n", "malformed HTTP response: bad version"},
      {"a body at the limit", ok + "Content-Length: 8\r\n\r\n12345678", "200 [12345678] keep"},
      {"a length past the limit", ok + "Content-Length: 9\r\n\r\n123456789",
       "the response's body is larger than 8 bytes"},
      {"chunks past the limit", chunked + "5\r\n12345\r\n4\r\n6789\r\n0\r\n\r\n",
       "the response's body is larger than 8 bytes"},
      {"an open body past the limit", ok + "\r\n123456789",
       "the response's body is larger than 8 bytes"},
      {"a long header", ok + "A: " + long_line,
       "the response's headers are larger than 65536 bytes"},
      {"a long chunk header", chunked + long_line,
       "the response's headers are larger than 65536 bytes"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    const size_t small_piece = 1 + c.bytes.size() / 100;
    EXPECT_EQ(ParseInPieces(c.bytes, small_piece), c.want);
    EXPECT_EQ(ParseInPieces(c.bytes, c.bytes.size()), c.want);
  }
}

}  // namespace
}  // namespace pinnace::http
