#include "services/api-server/https/connection.h"

#include <deque>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/base/virtual_time.h"

namespace pinnace::api_server {
namespace {

using ::testing::AllOf;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

// The client's end of a connection.
struct ClientEnd {
  std::string received;
  bool reading = true;
  bool ended = false;
  bool closed = false;
  absl::AnyInvocable<void(absl::string_view)> on_read;
  absl::AnyInvocable<void(size_t)> blocked_write;
};

class FakeStream final : public Stream {
 public:
  FakeStream(Executor& executor, ClientEnd& client) : executor_(executor), client_(client) {}

  void Handshake(absl::AnyInvocable<void(Peer)> on_done) override {
    executor_.Post(
        [on_done = std::move(on_done)]() mutable { on_done({Peer::Kind::kNoCertificate}); });
  }
  void Read(absl::AnyInvocable<void(absl::string_view)> on_read) override {
    client_.on_read = std::move(on_read);
  }
  void Write(absl::string_view bytes, absl::AnyInvocable<void(size_t)> on_written) override {
    if (!client_.reading) {
      client_.blocked_write = std::move(on_written);
      return;
    }
    bytes = bytes.substr(0, 100);
    absl::StrAppend(&client_.received, bytes);
    executor_.Post(
        [bytes, on_written = std::move(on_written)]() mutable { on_written(bytes.size()); });
  }
  void EndWriting() override { client_.ended = true; }
  void Close() override { client_.closed = true; }

 private:
  Executor& executor_;
  ClientEnd& client_;
};

// The server under test echoes each request, but starts a stream for /watch.
class HttpConnectionTest : public ::testing::Test {
 protected:
  ~HttpConnectionTest() override { pool_.DropAll(); }

  ClientEnd& Connect() {
    ClientEnd& client = clients_.emplace_back();
    pool_.Accept(std::make_unique<FakeStream>(time_, client));
    time_.RunUntilIdle();
    return client;
  }

  // Sends `bytes` as the client, and returns what the server sent in reply. Empty `bytes` hang up.
  std::string Send(ClientEnd& client, absl::string_view bytes) {
    auto on_read = std::exchange(client.on_read, nullptr);
    on_read(bytes);
    time_.RunUntilIdle();
    return std::exchange(client.received, "");
  }

  void Handle(const HttpRequest& request, const std::shared_ptr<HttpExchange>& exchange) {
    if (request.path == std::vector<std::string>{"watch"}) {
      watch_ = exchange;
      exchange->OnGone([this] { ++gone_count_; });
      exchange->Start({});
      return;
    }
    exchange->Respond(
        {.headers = {{"Warning", "a\r\nb"}},
         .body = absl::StrCat(
             request.caller.name, " ", request.method, " ", absl::StrJoin(request.path, "|"), " ",
             absl::StrJoin(request.query, "|", absl::PairFormatter(":")), " ", request.body)});
  }

  VirtualTime time_;
  ConnectionPool pool_{
      time_,
      {.head_bytes = 200,
       .header_fields = 5,
       .body_bytes = 300,
       .arriving_bytes = 400,
       .small_request_bytes = 100,
       .connections = 10},
      Authenticator("secret"),
      [this](const HttpRequest& request, const auto& exchange) { Handle(request, exchange); }};
  std::deque<ClientEnd> clients_;
  std::shared_ptr<HttpExchange> watch_;
  int gone_count_ = 0;
};

constexpr char kGet[] = "GET /a HTTP/1.1\r\n\r\n";
constexpr char kWatch[] = "GET /watch HTTP/1.1\r\n\r\n";
constexpr char kChunked[] = "POST /a HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n";

TEST_F(HttpConnectionTest, AnswersAlikeHoweverARequestIsCut) {
  const std::string many(250, 'x');
  const struct {
    std::string name, request, code, ending;
  } cases[] = {
      {"escapes", "GET /a%2Fb/c+d/?x=1+%3D2&&y HTTP/1.1\r\n\r\n", "200", "GET a/b|c+d x:1 =2|y: "},
      {"token", "GET /a HTTP/1.1\r\nAuthorization: bearer secret\r\n\r\n", "200", "admin GET a  "},
      {"length", "PUT /a HTTP/1.1\r\nContent-Length: 2\r\n\r\nhi", "200", "PUT a  hi"},
      {"chunks", absl::StrCat(kChunked, "1\r\nh\r\n1\r\ni\r\n0\r\n\r\n"), "200", "POST a  hi"},
      {"HEAD", "HEAD /a HTTP/1.1\r\n\r\n", "200", "Warning: a  b\r\nContent-Length: 8\r\n\r\n"},
      {"wrong token", "GET / HTTP/1.1\r\nAuthorization: Bearer guess\r\n\r\n", "401", "401}\n"},
      {"empty token", "GET / HTTP/1.1\r\nAuthorization: Bearer \r\n\r\n", "401", "401}\n"},
      {"broken escape", "GET /?a=%4 HTTP/1.1\r\n\r\n", "400", "400}\n"},
      {"not HTTP", "hello\r\n\r\n", "400", "400}\n"},
      {"two framings", "PUT / HTTP/1.1\r\nContent-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n",
       "400", "400}\n"},
      {"unknown framing", "PUT / HTTP/1.1\r\nTransfer-Encoding: gzip\r\n\r\n", "400", "400}\n"},
      {"long body", "PUT / HTTP/1.1\r\nContent-Length: 301\r\n\r\n", "413", "413}\n"},
      {"long chunks", absl::StrCat(kChunked, "fa\r\n", many, "\r\nfa\r\n"), "413", "413}\n"},
      {"endless chunk header", absl::StrCat(kChunked, "1;", many), "431", "431}\n"},
      {"long line", "GET /" + many, "431", "431}\n"},
      {"many headers", "GET / HTTP/1.1\r\na:\r\nb:\r\nc:\r\nd:\r\ne:\r\nf:\r\n\r\n", "431",
       "431}\n"},
  };
  for (const auto& c : cases) {
    for (const size_t piece : {1, 7, 1000}) {
      SCOPED_TRACE(absl::StrCat(c.name, ", in pieces of ", piece));
      ClientEnd& client = Connect();
      std::string reply;
      for (size_t at = 0; at < c.request.size(); at += piece) {
        reply += Send(client, c.request.substr(at, piece));
      }
      EXPECT_THAT(reply, AllOf(StartsWith("HTTP/1.1 " + c.code), EndsWith(c.ending)));
      EXPECT_EQ(client.ended, c.code != "200");
      EXPECT_EQ(pool_.arriving_bytes, 0);
    }
  }
}

TEST_F(HttpConnectionTest, AnswersPipelinedRequestsInOrder) {
  ClientEnd& client = Connect();
  EXPECT_THAT(Send(client, absl::StrCat(kGet, "GET /b HTTP/1.1\r\nConnection: close\r\n\r\n")),
              AllOf(HasSubstr("GET a  HTTP/1.1 200"), EndsWith("GET b  ")));
  EXPECT_TRUE(client.ended);
}

TEST_F(HttpConnectionTest, AsksOnlyForABodyThatItWillTake) {
  constexpr char kHead[] = "PUT /a HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: ";
  ClientEnd& client = Connect();
  EXPECT_EQ(Send(client, absl::StrCat(kHead, "2\r\n\r\n")), "HTTP/1.1 100 Continue\r\n\r\n");
  EXPECT_THAT(Send(client, "hi"), EndsWith("PUT a  hi"));
  EXPECT_THAT(Send(client, absl::StrCat(kHead, "301\r\n\r\n")), StartsWith("HTTP/1.1 413"));
}

TEST_F(HttpConnectionTest, StreamsChunksAndThenServesAgain) {
  ClientEnd& client = Connect();
  EXPECT_THAT(Send(client, kWatch), EndsWith("Transfer-Encoding: chunked\r\n\r\n"));
  watch_->Write("", [&] { watch_->Write("0123456789", [&] { watch_->Finish(); }); });
  time_.RunUntilIdle();
  EXPECT_EQ(client.received, "a\r\n0123456789\r\n0\r\n\r\n");
  EXPECT_THAT(Send(client, kGet), EndsWith("GET a  "));
  Send(client, "");
  EXPECT_EQ(gone_count_, 0);
}

TEST_F(HttpConnectionTest, OnlyAWatchMayBeSilentForEver) {
  ClientEnd& idle = Connect();
  ClientEnd& in_head = Connect();
  ClientEnd& in_body = Connect();
  ClientEnd& watching = Connect();
  Send(in_head, "GET");
  Send(in_body, kChunked);
  Send(watching, kWatch);
  time_.RunFor(absl::Hours(1));
  EXPECT_TRUE(idle.closed && in_head.closed && in_body.closed);
  EXPECT_THAT(in_head.received, HasSubstr("headers did not arrive within 30s"));
  EXPECT_THAT(in_body.received, HasSubstr("body did not arrive within 1m"));
  EXPECT_FALSE(watching.closed);
  Send(watching, "");
  EXPECT_EQ(gone_count_, 1);
}

TEST_F(HttpConnectionTest, DropsAWatcherThatTakesNothing) {
  ClientEnd& client = Connect();
  Send(client, kWatch);
  client.reading = false;
  watch_->Write("event", [] { ADD_FAILURE() << "nothing was taken"; });
  time_.RunFor(pool_.limits.stalled_reader + absl::Seconds(1));
  EXPECT_TRUE(client.closed);
  EXPECT_EQ(gone_count_, 1);
}

TEST_F(HttpConnectionTest, ReadsAConnectionThatIsTakenOverOnlyOnRequest) {
  ClientEnd& client = Connect();
  Send(client, kWatch);
  watch_->TakeOver();
  Send(client, "ping");
  EXPECT_EQ(client.on_read, nullptr);
  watch_->Read([&](std::string bytes) { watch_->Write(std::move(bytes), nullptr); });
  time_.RunUntilIdle();
  EXPECT_EQ(client.received, "ping");

  // The connection stays open for a client that is still reading, and hears it leave.
  Send(client, "unread");
  watch_->Finish();
  time_.RunFor(absl::Hours(1));
  EXPECT_TRUE(client.ended && !client.closed);
  Send(client, "");
  EXPECT_TRUE(client.closed);
}

TEST_F(HttpConnectionTest, WaitsForAPersonUnlessBothDirectionsAreStuck) {
  ClientEnd& client = Connect();
  Send(client, kWatch);
  watch_->TakeOver();
  client.reading = false;
  watch_->Write("output", nullptr);
  time_.RunFor(absl::Hours(1));
  EXPECT_FALSE(client.closed);
  Send(client, "input");
  time_.RunFor(pool_.limits.stalled_reader + absl::Seconds(1));
  EXPECT_EQ(gone_count_, 1);
}

TEST_F(HttpConnectionTest, LargeUploadsShareABudgetThatSmallOnesIgnore) {
  const std::string unfinished =
      "PUT /a HTTP/1.1\r\nContent-Length: 300\r\n\r\n" + std::string(299, 'x');
  ClientEnd& first = Connect();
  EXPECT_EQ(Send(first, unfinished), "");
  EXPECT_THAT(Send(Connect(), unfinished), AllOf(HasSubstr(" 429 "), HasSubstr("Retry-After: 1")));
  EXPECT_THAT(
      Send(Connect(), "PUT /a HTTP/1.1\r\nContent-Length: 50\r\n\r\n" + std::string(50, 'x')),
      HasSubstr(" 200 "));
  Send(first, "");
  EXPECT_THAT(Send(Connect(), unfinished + "x"), HasSubstr(" 200 "));
}

TEST_F(HttpConnectionTest, ANewcomerDisplacesTheIdleAndNeverAWatch) {
  for (int i = 0; i < 9; ++i) EXPECT_THAT(Send(Connect(), kWatch), Not(HasSubstr(" 429 ")));
  const ClientEnd& idle = Connect();
  EXPECT_THAT(Send(Connect(), kGet), HasSubstr(" 429 "));
  EXPECT_TRUE(idle.closed);
  EXPECT_EQ(gone_count_, 0);
}

}  // namespace
}  // namespace pinnace::api_server
