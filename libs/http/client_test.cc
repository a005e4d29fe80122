#include "libs/http/client.h"

#include <future>
#include <latch>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/http/server_fixture.h"
#include "libs/pki/certificates.h"

namespace pinnace::http {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using Answer = TestServer::Answer;
using Received = TestServer::Received;

class HttpClientTest : public testing::Test {
 protected:
  void Serve(TestServer::Handler handler) {
    server_.emplace(authority_, std::vector<std::string>{"localhost", "127.0.0.1", "hook.test"},
                    std::move(handler));
  }

  Request RequestWith(std::string body) const {
    return {.url = absl::StrCat("https://127.0.0.1:", server_->port(), "/convert?a=b"),
            .ca_bundle = authority_.certificate,
            .body = std::move(body)};
  }

  // The outcome is "STATUS BODY", or the message of an error.
  std::future<std::string> Start(Request request) {
    std::promise<std::string> outcome;
    std::future<std::string> future = outcome.get_future();
    client_.Post(std::move(request), [outcome = std::move(outcome)](
                                         const absl::StatusOr<Response>& response) mutable {
      outcome.set_value(response.ok() ? absl::StrCat(response->status, " ", response->body)
                                      : std::string(response.status().message()));
    });
    return future;
  }

  std::string Outcome(Request request) { return Start(std::move(request)).get(); }

  // Returns "BODY@CONNECTION" for each request that the server got.
  std::vector<std::string> Arrivals() const {
    std::vector<std::string> arrivals;
    for (const Received& request : server_->received()) {
      arrivals.push_back(absl::StrCat(request.body, "@", request.connection));
    }
    return arrivals;
  }

  const KeyPair authority_ = MakeAuthority().value();
  std::optional<TestServer> server_;
  Client client_;
};

TEST_F(HttpClientTest, PostsJson) {
  Serve(TestServer::Echo);
  EXPECT_EQ(Outcome(RequestWith("{}")), "200 {}");
  const std::string head = server_->received().at(0).head;
  EXPECT_THAT(head, StartsWith(absl::StrCat("POST /convert?a=b HTTP/1.1\r\nHost: 127.0.0.1:",
                                            server_->port(), "\r\n")));
  EXPECT_THAT(head, HasSubstr("\r\nContent-Type: application/json\r\n"));
}

TEST_F(HttpClientTest, CarriesLargeBodiesUpToTheLimit) {
  Serve(TestServer::Echo);
  Request request = RequestWith(std::string(5 << 20, 'x'));
  EXPECT_TRUE(Outcome(request) == "200 " + request.body);
  request.max_response_bytes = 1000;
  EXPECT_EQ(Outcome(request), "the response's body is larger than 1000 bytes");
}

TEST_F(HttpClientTest, VerifiesTheServerBeforeItSendsAnything) {
  Serve(TestServer::Echo);
  const std::string good = authority_.certificate;
  const std::string other = MakeAuthority()->certificate;
  const std::string refused = "tls: failed to verify certificate: x509: certificate ";
  const struct {
    std::string name;
    std::string host;
    std::string ca_bundle;
    std::string want;
  } cases[] = {
      {"name", "hook.test", good, "200 name"},
      {"dot", "hook.test.", good, "200 dot"},
      {"address", "127.0.0.1", good, "200 address"},
      {"bundle", "hook.test", other + authority_.key + good, "200 bundle"},
      {"another name", "other.test", good, refused + "is not valid for other.test"},
      {"another address", "127.0.0.2", good, refused + "is not valid for 127.0.0.2"},
      {"a domain", ".test", good, "tls: invalid server name .test"},
      {"another authority", "hook.test", other, refused + "signed by unknown authority"},
      {"the system's authorities", "hook.test", "", refused + "signed by unknown authority"},
      {"no certificate", "hook.test", "text",
       "unable to load root certificates: unable to parse bytes as PEM block"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    EXPECT_EQ(Outcome({.url = "https://" + c.host,
                       .route = TcpAddress{"127.0.0.1", server_->port()},
                       .ca_bundle = c.ca_bundle,
                       .body = c.name}),
              c.want);
  }
  std::vector<std::string> server_names;
  for (const Received& request : server_->received()) server_names.push_back(request.server_name);
  EXPECT_THAT(server_names, ElementsAre("hook.test", "hook.test", "", "hook.test"));
}

TEST_F(HttpClientTest, LooksUpAName) {
  Serve(TestServer::Echo);
  Request request = RequestWith("a");
  request.url = absl::StrCat("https://localhost:", server_->port());
  EXPECT_EQ(Outcome(request), "200 a");
}

TEST_F(HttpClientTest, ReusesAConnectionUntilTheServerSaysClose) {
  Serve([](const Received& request) {
    if (request.body != "b") return TestServer::Echo(request);
    return Answer{"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 1\r\n\r\nb"};
  });
  for (const std::string body : {"a", "b", "c", "d"}) {
    EXPECT_EQ(Outcome(RequestWith(body)), "200 " + body);
  }
  EXPECT_THAT(Arrivals(), ElementsAre("a@0", "b@0", "c@1", "d@1"));
}

TEST_F(HttpClientTest, TriesOnceMoreOnlyIfAReusedConnectionGivesNoResponse) {
  Serve([](const Received& request) {
    if (request.body == "half") return Answer{.bytes = "HTTP/1.1 2", .close = true};
    const bool drops = request.body == "never" || request.earlier > 0;
    return drops ? Answer{.close = true} : TestServer::Echo(request);
  });
  EXPECT_EQ(Outcome(RequestWith("a")), "200 a");
  EXPECT_EQ(Outcome(RequestWith("b")), "200 b");
  EXPECT_EQ(Outcome(RequestWith("never")), "the server closed the connection without a response");
  EXPECT_EQ(Outcome(RequestWith("c")), "200 c");
  EXPECT_EQ(Outcome(RequestWith("half")), "the server closed the connection amid its response");
  EXPECT_THAT(Arrivals(), ElementsAre("a@0", "b@0", "b@1", "never@1", "never@2", "c@3", "half@3"));
}

TEST_F(HttpClientTest, OutlastsAServerThatClosesIdleConnections) {
  Serve([](const Received& request) { return Answer{TestServer::Echo(request).bytes, true}; });
  for (int i = 0; i < 20; ++i) EXPECT_EQ(Outcome(RequestWith("a")), "200 a");
}

TEST_F(HttpClientTest, FollowsNoRedirect) {
  Serve([](const Received&) {
    return Answer{"HTTP/1.1 307 X\r\nLocation: /other\r\nContent-Length: 0\r\n\r\n"};
  });
  EXPECT_EQ(Outcome(RequestWith("a")), "307 ");
  EXPECT_THAT(Arrivals(), ElementsAre("a@0"));
}

TEST_F(HttpClientTest, ASlowRequestDelaysNoOther) {
  std::latch release(1);
  Serve([&release](const Received& request) {
    if (request.body == "slow") release.wait();
    return TestServer::Echo(request);
  });
  std::future<std::string> slow = Start(RequestWith("slow"));
  EXPECT_EQ(Outcome(RequestWith("quick")), "200 quick");
  release.count_down();
  EXPECT_EQ(slow.get(), "200 slow");
  server_.reset();
}

TEST_F(HttpClientTest, GivesUpOnASilentServer) {
  Serve([](const Received&) { return Answer(); });
  Request request = RequestWith("a");
  request.timeout = absl::Milliseconds(5);
  EXPECT_EQ(Outcome(request), "context deadline exceeded: no complete response in 5ms");
}

TEST_F(HttpClientTest, NamesAnAddressAtWhichNothingListens) {
  Serve(TestServer::Echo);
  const Request request = RequestWith("a");
  const int port = server_->port();
  server_.reset();
  EXPECT_EQ(Outcome(request),
            absl::StrCat("dial tcp 127.0.0.1:", port, ": connect: connection refused"));
}

}  // namespace
}  // namespace pinnace::http
