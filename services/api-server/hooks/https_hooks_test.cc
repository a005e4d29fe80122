#include "services/api-server/hooks/https_hooks.h"

#include <list>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/base/event_loop.h"
#include "libs/base/worker_pool.h"
#include "libs/contracts/node_agent.h"
#include "libs/http/server_fixture.h"
#include "libs/http/tcp_transport.h"
#include "libs/rpc/server.h"
#include "services/api-server/hooks/service_fixture.h"
#include "services/api-server/hooks/service_resolver.h"
#include "services/api-server/journal/null_journal.h"
#include "services/api-server/relay/registry_relay.h"
#include "tests/support/status_matchers.h"

namespace pinnace::api_server {
namespace {

using http::TestServer;
using testing::EndsWith;
using testing::StartsWith;

Credentials CredentialsFor(const KeyPair& authority, const Identity& identity) {
  return {.ca = authority.certificate,
          .own = IssueCertificate(authority, identity, DefaultServingHosts(identity)).value()};
}

// The agent of the node "real". It forwards the ports of the pod "a" to those of 127.0.0.1, on
// `loop`, and refuses any other pod.
class ForwardingAgent {
 public:
  ForwardingAgent(EventLoop& loop, const KeyPair& authority)
      : loop_(loop),
        server_(CredentialsFor(authority, {Identity::Role::kAgent, "real", {"real"}})) {
    server_.OnCall(
        AgentMethod("PortForward"), Server::Access::kAuthenticated, [this](const ServerCall& call) {
          loop_.Post([this, call] { CarryToPod(forwards_.emplace_back(Forward{call})); });
        });
    port_ = server_.Start("127.0.0.1:0").value();
  }

  int port() const { return port_; }
  size_t forwards() const { return forwards_.size(); }

 private:
  struct Forward {
    ServerCall call;
    std::unique_ptr<http::Transport> pod;
  };

  void CarryToPod(Forward& forward) {
    forward.call.Read([this, &forward](const std::optional<std::string>& bytes) {
      v1::PortForwardRequest request;
      if (!bytes || !request.ParseFromString(*bytes)) return;
      loop_.Post([this, &forward, request] { Handle(forward, request); });
    });
  }

  void Handle(Forward& forward, const v1::PortForwardRequest& request) {
    if (!request.has_start()) {
      forward.pod->Write(request.data());
    } else if (request.start().pod() == "a") {
      forward.pod = http::DialTcp(loop_, resolvers_, {"127.0.0.1", request.start().port()});
      CarryFromPod(forward, "");
    } else {
      forward.call.Finish(absl::InvalidArgumentError("it is not running"));
    }
    CarryToPod(forward);
  }

  // Sends `data` to the api-server, and then whatever else the pod sends.
  void CarryFromPod(Forward& forward, const std::string& data) {
    const auto on_read = [this, &forward](const absl::StatusOr<std::string>& next) {
      if (next.ok() && !next->empty()) {
        CarryFromPod(forward, *next);
      } else {
        forward.call.Finish(next.status());
      }
    };
    v1::PortForwardResponse reply;
    reply.set_data(data);
    forward.call.Write(reply.SerializeAsString(), [this, &forward, on_read] {
      loop_.Post([&forward, on_read] { forward.pod->Read(on_read); });
    });
  }

  EventLoop& loop_;
  WorkerPool resolvers_;
  std::list<Forward> forwards_;
  Server server_;
  int port_ = 0;
};

class HttpsHooksTest : public testing::Test {
 protected:
  HttpsHooksTest() {
    registry_.OnReadyChange([this] { loop_.Stop(); });
    loop_.Run();
  }

  // Echoes a body, but fails at "fail", and closes the connection after "last".
  static TestServer::Answer AnswerCall(const TestServer::Received& request) {
    if (request.body == "fail") return TestServer::Respond(500, "it broke\n");
    return {.bytes = TestServer::Echo(request).bytes, .close = request.body == "last"};
  }

  void Create(const Message& object) {
    registry_.Commit(kHookCaller, {.writes = {Write::ToCreate(object)}},
                     [this](const absl::StatusOr<std::vector<WriteResult>>& results) {
                       EXPECT_THAT(results.value().at(0).status, test::IsOk());
                       loop_.Stop();
                     });
    loop_.Run();
  }

  void CreateServiceOfPod(const std::string& pod, int port) {
    Create(NodeWithAgent("real", agent_.port()));
    Create(PodOnNode(pod, "real"));
    Create(HookService());
    Create(HookSlice(port, EndpointOfPod(pod)));
  }

  // Returns the body of the response, or the message of the error.
  std::string Call(WebhookClientConfig target, std::string body) {
    target.ca_bundle = hook_authority_.certificate;
    std::string outcome;
    hooks_.Post({.target = std::move(target), .body = std::move(body)},
                [&](const absl::StatusOr<std::string>& reply) {
                  outcome = reply.ok() ? *reply : std::string(reply.status().message());
                  loop_.Stop();
                });
    loop_.Run();
    return outcome;
  }

  static WebhookClientConfig ByService(int port = 443) {
    return {.service = {{.ns = "default", .name = "hook", .path = "/convert", .port = port}}};
  }

  const KeyPair cluster_authority_ = MakeAuthority().value();
  const KeyPair hook_authority_ = MakeAuthority().value();
  TestServer hook_{hook_authority_, {"127.0.0.1", "hook.default.svc"}, AnswerCall};
  EventLoop loop_;
  ForwardingAgent agent_{loop_, cluster_authority_};
  NullJournal journal_{loop_.environment()};
  Registry registry_{loop_.environment(), journal_};
  RegistryRelay relay_{loop_, registry_, CredentialsFor(cluster_authority_, kHookCaller)};
  HttpsHooks hooks_{loop_.environment(), registry_, relay_};
};

TEST_F(HttpsHooksTest, DialsAUrl) {
  const std::string url = absl::StrCat("https://127.0.0.1:", hook_.port(), "/convert");
  EXPECT_EQ(Call({.url = url}, "{}"), "{}");
  EXPECT_THAT(hook_.received().at(0).head, StartsWith("POST /convert?timeout=30s "));
  EXPECT_EQ(
      Call({.url = url}, "fail"),
      "Post \"" + url + "?timeout=30s\": the webhook responded with status 500: \"it broke\"");
}

TEST_F(HttpsHooksTest, NamesAMissingService) {
  EXPECT_EQ(Call(ByService(), "{}"),
            R"(Post "https://hook.default.svc:443/convert?timeout=30s": service "hook" not found)");
}

TEST_F(HttpsHooksTest, DialsAnExternalNameButVerifiesTheServicesName) {
  Create(HookService("type: 'ExternalName' external_name: 'localhost'"));
  EXPECT_EQ(Call(ByService(hook_.port()), "{}"), "{}");
  EXPECT_EQ(hook_.received().at(0).server_name, "hook.default.svc");
}

TEST_F(HttpsHooksTest, ReachesAPodThroughItsAgent) {
  CreateServiceOfPod("a", hook_.port());
  const std::string large(size_t{1} << 20, 'x');
  EXPECT_TRUE(Call(ByService(), large) == large);
  EXPECT_EQ(Call(ByService(), "last"), "last");
  EXPECT_EQ(agent_.forwards(), 1);
  EXPECT_EQ(Call(ByService(), "{}"), "{}");
  EXPECT_EQ(agent_.forwards(), 2);
  EXPECT_THAT(hook_.received().at(0).head,
              StartsWith("POST /convert?timeout=30s HTTP/1.1\r\nHost: hook.default.svc:443\r\n"));
}

TEST_F(HttpsHooksTest, RefusesAPodWithACertificateForAnotherService) {
  const TestServer other(hook_authority_, {"127.0.0.1", "other.default.svc"}, AnswerCall);
  CreateServiceOfPod("a", other.port());
  EXPECT_THAT(Call(ByService(), "{}"), EndsWith("certificate is not valid for hook.default.svc"));
}

TEST_F(HttpsHooksTest, PassesOnTheAgentsRefusal) {
  CreateServiceOfPod("b", hook_.port());
  EXPECT_THAT(Call(ByService(), "{}"), EndsWith("port-forward to pod \"b\": it is not running"));
}

}  // namespace
}  // namespace pinnace::api_server
