#include <string>
#include <utility>

#include <gtest/gtest.h>

#include "services/kubelet-agent/runtimes/cri/probes/response_fixture.h"

namespace pinnace::kubelet_agent {
namespace {

TEST(ResponseTest, IsReadAsGoReadsIt) {
  const std::string ok = "HTTP/1.1 200 OK\r\n";
  const std::string chunks = ok + "Transfer-Encoding: Chunked\r\n\r\n";
  const std::string padded = "1;" + std::string(4000, 'x') + "\r\na\r\n";
  const std::pair<std::string, std::string> cases[] = {
      {"HTTP/1.1 200 OK\n\nok\n", "200"},
      {"HTTP/1.1 200\r\n\r\n", "200"},
      {"HTTP/1.0   204  \x01 odd\n\r\n", "204"},
      {"HTTP/2.0 503 No\n\n", "503"},
      {"HTTP/1.1 100 Continue\n\nHTTP/1.1 103\nLink: a\n\nHTTP/1.1 200\n\n", "200"},
      {"HTTP/1.1 101 Switching\n\n", "101"},
      {"", "bad head"},
      {"ok\n\n", "bad head"},
      {"\r\n" + ok + "\r\n", "bad head"},
      {"http/1.1 200 OK\n\n", "bad head"},
      {"HTTP/2 200 OK\n\n", "bad head"},
      {"HTTP/1.1\n\n", "bad head"},
      {"HTTP/1.1 2000\n\n", "bad head"},
      {"HTTP/1.1 200\tOK\n\n", "bad head"},
      {ok, "bad head"},

      {ok + "A b : \xe9\tc\nEmpty:\n\n", "200"},
      {ok + "A: b\n\tfolded\n \n\n", "200"},
      {ok + "A: " + std::string(100'000, 'b') + "\n\n", "200"},
      {"HTTP/1.1 302\nlocation:\n /a \nLocation: /b\n\n", "302/a"},
      {ok + " A: b\n\n", "bad head"},
      {ok + "no colon\n\n", "bad head"},
      {ok + ": b\n\n", "bad head"},
      {ok + "A(: b\n\n", "bad head"},
      {ok + "A: b\rc\n\n", "bad head"},

      {ok + "Content-Length: 2\nContent-Length:2 \n\nok, and more", "200"},
      {ok + "Content-Length : x\n\n", "200"},
      {"HTTP/1.1 304\nContent-Length: 5\n\n", "304"},
      {ok + "Content-Length: 5\n\nok", "200 bad body"},
      {ok + "Content-Length: 2\nContent-Length: 02\n\nok", "bad head"},
      {ok + "Content-Length: +2\n\nok", "bad head"},
      {ok + "Content-Length:\n\n", "bad head"},
      {ok + "Content-Length: 9223372036854775808\n\n", "bad head"},

      {chunks + "2;a=b\r\nok\r\nA \r\n0123456789\r\n0\r\n\r\n", "200"},
      {chunks + "0\r\nA: b\r\n\r\n", "200"},
      {ok + "Content-Length: 99\nTransfer-Encoding: chunked\n\n0\r\n\r\n", "200"},
      {"HTTP/1.0 200\nTransfer-Encoding: gzip\n\nok", "200"},
      {ok + "Transfer-Encoding: identity\n\n", "bad head"},
      {ok + "Transfer-Encoding: chunked\nTransfer-Encoding: chunked\n\n0\r\n\r\n", "bad head"},
      {ok + "Transfer-Encoding: chunked\nTrailer: A, content-length\n\n0\r\n\r\n", "bad head"},
      {chunks + "2\nok\n0\n\n", "200 bad body"},
      {chunks + "2\r\nokay\r\n0\r\n\r\n", "200 bad body"},
      {chunks + "0x2\r\nok\r\n0\r\n\r\n", "200 bad body"},
      {chunks + "0\r\n", "200 bad body"},
      {chunks + "0\r\nno colon\r\n\r\n", "200 bad body"},
      {chunks + padded + padded + padded + padded + padded + "0\r\n\r\n", "200 bad body"},
  };
  for (const auto& [response, want] : cases) {
    SCOPED_TRACE(response.substr(0, 100));
    EXPECT_EQ(ReadInBlocks(response, 1), want);
    EXPECT_EQ(ReadInBlocks(response, response.size()), want);
  }
}

TEST(ResponseTest, HasTheKubeletsLimits) {
  const std::string promise = "HTTP/1.1 200\nContent-Length: 99999\n\n";
  EXPECT_EQ(ReadInBlocks(promise + std::string(10 << 10, 'a'), 4096), "200");
  EXPECT_EQ(ReadInBlocks(promise + std::string((10 << 10) - 1, 'a'), 4096), "200 bad body");
  EXPECT_EQ(ReadInBlocks("HTTP/1.1 200\nA: " + std::string(10 << 20, 'a') + "\n\n", 4096),
            "bad head");
}

}  // namespace
}  // namespace pinnace::kubelet_agent
