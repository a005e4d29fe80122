#include <future>

#include <absl/strings/match.h>
#include <gmock/gmock.h>

#include "grpc/reflection/v1/reflection.pb.h"
#include "libs/base/event_loop.h"
#include "libs/object/errors.h"
#include "libs/rpc/channel.h"
#include "libs/rpc/reflection.h"
#include "libs/rpc/server.h"
#include "tests/support/status_matchers.h"

namespace pinnace {
namespace {

using absl::StatusCode;
using test::FailsWith;
using Role = Identity::Role;

void Echo(const ServerCall& call) {
  call.Read([call](std::optional<std::string> request) {
    if (!request) {
      call.Finish(absl::OkStatus());
      return;
    }
    call.Write(*std::move(request), [call] { Echo(call); });
  });
}

class TransportTest : public testing::Test {
 protected:
  TransportTest() {
    server_->OnRequest(
        "/t/Who", Server::Access::kAuthenticated, [](const ServerCall& call, const std::string&) {
          call.Reply(
              absl::StrCat(call.caller()->name, " with ", call.caller()->nodes.size(), " nodes"));
        });
    server_->OnRequest("/t/Fail", Server::Access::kAnyone,
                       [this](const ServerCall& call, const std::string&) { call.Finish(error_); });
    server_->OnRequest("/t/Hold", Server::Access::kAnyone,
                       [this](const ServerCall& call, const std::string&) {
                         call.OnEnd([this] { held_call_ended_.set_value(); });
                         call.Write("hello", [] {});
                       });
    server_->OnCall("/t/Echo", Server::Access::kAnyone, Echo);
    AddReflectionService(*server_, {"pinnace.v1.Cluster"});
    address_ = absl::StrCat("127.0.0.1:", *server_->Start("127.0.0.1:0"));
  }

  ChannelOptions Options(KeyPair own = {}, std::string token = {}) const {
    return {.address = address_,
            .credentials = {authority_.certificate, std::move(own), std::move(token)},
            .fail_fast = true};
  }

  // Opens a stream that the server never ends, and returns once the server has it.
  Handle Hold(Channel& channel) {
    Handle stream = channel.Stream(
        "/t/Hold", "",
        {.on_message =
             [this](const std::string&, Task resume) {
               resume();
               greeted_.set_value();
             },
         .on_end = [this](const absl::Status& status) { stream_ended_.set_value(status); }});
    greeted_.get_future().wait();
    return stream;
  }

  absl::StatusOr<std::optional<std::string>> Read(DuplexCall& call) {
    absl::StatusOr<std::optional<std::string>> result;
    call.Read([&](absl::StatusOr<std::optional<std::string>> next) {
      result = std::move(next);
      loop_.Stop();
    });
    loop_.Run();
    return result;
  }

  EventLoop loop_;
  const KeyPair authority_ = *MakeAuthority();
  const Credentials credentials_{
      authority_.certificate,
      *IssueCertificate(authority_, {Role::kApiServer, "server"}, {"127.0.0.1"}), "secret"};
  absl::Status error_;
  std::promise<void> greeted_;
  std::promise<void> held_call_ended_;
  std::promise<absl::Status> stream_ended_;
  std::unique_ptr<Server> server_ = std::make_unique<Server>(credentials_);
  std::string address_;
};

TEST_F(TransportTest, KnowsCallersByTokenOrCertificate) {
  Identity agent{Role::kAgent, "agent"};
  for (int i = 0; i < 500; ++i) agent.nodes.push_back(absl::StrCat(std::string(60, 'n'), i));
  const auto who = [](ChannelOptions options) {
    return Channel(std::move(options)).CallAndWait("/t/Who", "");
  };
  EXPECT_EQ(who(Options({}, "secret")).value(), "admin with 0 nodes");
  EXPECT_EQ(who(Options(*IssueCertificate(authority_, agent))).value(), "agent with 500 nodes");
  EXPECT_THAT(who(Options()), FailsWith(StatusCode::kUnauthenticated, "Bearer TOKEN"));
  EXPECT_THAT(who(Options({}, "secreT")), FailsWith(StatusCode::kUnauthenticated, "token"));
  EXPECT_FALSE(who(Options(*IssueCertificate(*MakeAuthority(), agent))).ok());

  ChannelOptions other_cluster = Options({}, "secret");
  other_cluster.credentials.ca = MakeAuthority()->certificate;
  EXPECT_THAT(who(other_cluster), FailsWith(StatusCode::kUnavailable, address_));
}

TEST_F(TransportTest, ErrorsKeepTheirDetails) {
  FieldErrors errors;
  errors.Invalid(FieldPath("spec.replicas"), -1, "must not be negative");
  error_ = InvalidError(kinds::kReplicaSet, "web", errors);
  EXPECT_EQ(Channel(Options()).CallAndWait("/t/Fail", "").status(), error_);
}

TEST_F(TransportTest, AHugeErrorIsCutToFitTheTrailers) {
  for (const char* letter : {"x", "é"}) {
    std::string text;
    for (int i = 0; i < 100; ++i) text += letter;
    FieldErrors errors;
    for (int i = 0; i < 200; ++i) errors.Forbidden(FieldPath("spec").Index(i), text);
    error_ = InvalidError(kinds::kPod, std::string(300, 'n'), errors);
    const absl::Status got = Channel(Options()).CallAndWait("/t/Fail", "").status();
    EXPECT_THAT(got, FailsWith(StatusCode::kInvalidArgument, "..."));
    EXPECT_EQ(DetailsOf(got).causes.at(0).field, "spec[0]");
  }
}

TEST_F(TransportTest, RefusesUnknownMethodsAndOversizedRequests) {
  Channel channel(Options({}, "secret"));
  EXPECT_THAT(channel.CallAndWait("/t/Nope", ""), FailsWith(StatusCode::kUnimplemented, "/t/Nope"));
  EXPECT_THAT(channel.CallAndWait("/t/Who", std::string(Server::kMaxRequestBytes + 1, 'x')),
              FailsWith(StatusCode::kResourceExhausted, ""));
}

TEST_F(TransportTest, ACallHasADeadline) {
  ChannelOptions options = Options();
  options.timeout = absl::Milliseconds(20);
  EXPECT_THAT(Channel(options).CallAndWait("/t/Hold", ""),
              FailsWith(StatusCode::kDeadlineExceeded, address_));
}

TEST_F(TransportTest, DroppingAStreamEndsItOnBothSides) {
  Channel channel(Options());
  Hold(channel).Cancel();
  held_call_ended_.get_future().wait();
  EXPECT_THAT(stream_ended_.get_future().get(), FailsWith(StatusCode::kCancelled, ""));
}

TEST_F(TransportTest, ADuplexCallStreamsBothWays) {
  Channel channel(Options());
  const std::unique_ptr<DuplexCall> call = channel.Open("/t/Echo", loop_);
  const std::string large(4 << 20, 'x');
  call->Write(large, [&] {
    call->Write("last", [] {});
    call->EndWriting();
  });
  EXPECT_TRUE(Read(*call).value() == large);
  EXPECT_EQ(Read(*call).value(), "last");
  EXPECT_EQ(Read(*call).value(), std::nullopt);
  EXPECT_EQ(Read(*call).value(), std::nullopt);
}

TEST_F(TransportTest, ADuplexCallEndsWithItsErrorOrWhenDropped) {
  Channel channel(Options());
  EXPECT_THAT(Read(*channel.Open("/t/Nope", loop_)),
              FailsWith(StatusCode::kUnimplemented, "/t/Nope"));

  std::unique_ptr<DuplexCall> call = channel.Open("/t/Hold", loop_);
  call->Write("", [] {});
  EXPECT_EQ(Read(*call).value(), "hello");
  call->Read([](const auto&) { ADD_FAILURE() << "a dropped call was answered"; });
  call.reset();
  held_call_ended_.get_future().wait();
  loop_.Post([this] { loop_.Stop(); });
  loop_.Run();
}

TEST_F(TransportTest, AServerMustHaveTheNameAskedFor) {
  ChannelOptions options = Options();
  options.server_name = "another.node.pinnace";
  Channel channel(options);
  EXPECT_THAT(Read(*channel.Open("/t/Echo", loop_)), FailsWith(StatusCode::kUnavailable, address_));
}

TEST_F(TransportTest, AChannelOutlivesItsServer) {
  Channel channel(Options());
  const Handle stream = Hold(channel);
  server_.reset();
  EXPECT_FALSE(stream_ended_.get_future().get().ok());
  EXPECT_THAT(channel.CallAndWait("/t/Nope", ""), FailsWith(StatusCode::kUnavailable, address_));

  Server again(credentials_);
  ASSERT_THAT(again.Start(address_), test::IsOk());
  absl::Status status = absl::UnavailableError("");
  while (absl::IsUnavailable(status)) status = channel.CallAndWait("/t/Nope", "").status();
  EXPECT_THAT(status, FailsWith(StatusCode::kUnimplemented, "no method"));
}

TEST_F(TransportTest, SaysWhyItCannotListen) {
  EXPECT_THAT(Server(credentials_).Start(address_), FailsWith(StatusCode::kUnavailable, "in use"));
  for (const char* address : {"127.0.0.1", "127.0.0.1:70000", ":1"}) {
    EXPECT_THAT(Server(credentials_).Start(address),
                FailsWith(StatusCode::kInvalidArgument, "HOST:PORT"));
  }
}

TEST_F(TransportTest, ReflectionShowsCommentsToAnyone) {
  grpc::reflection::v1::ServerReflectionRequest request;
  request.set_file_containing_symbol("pinnace.v1.Cluster.Watch");
  for (const char* version : {"v1", "v1alpha"}) {
    const absl::StatusOr<std::string> reply = Channel(Options()).CallAndWait(
        absl::StrCat("/grpc.reflection.", version, ".ServerReflection/ServerReflectionInfo"),
        request.SerializeAsString());
    ASSERT_THAT(reply, test::IsOk());
    EXPECT_TRUE(absl::StrContains(*reply, "Streams the current state"));
  }
}

}  // namespace
}  // namespace pinnace
