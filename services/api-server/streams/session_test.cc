#include "services/api-server/streams/session.h"

#include <map>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/base/virtual_time.h"
#include "pinnace/v1/agent.pb.h"
#include "services/api-server/streams/agent_link.h"
#include "services/api-server/streams/command_session.h"
#include "services/api-server/streams/port_session.h"

namespace pinnace::api_server::streams {
namespace {

using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using Type = spdy::Frame::Type;

// The agent's end of a call.
struct FakeAgent {
  std::vector<std::string> requests;
  Task on_written;
  bool cancelled = false;
};

class FakeCall final : public DuplexCall {
 public:
  explicit FakeCall(FakeAgent& agent) : agent_(agent) {}
  ~FakeCall() override { agent_.cancelled = true; }

  void Read(OnRead) override {}
  void Write(std::string message, Task on_written) override {
    agent_.requests.push_back(std::move(message));
    agent_.on_written = std::move(on_written);
  }
  void EndWriting() override {}

 private:
  FakeAgent& agent_;
};

std::unique_ptr<Multiplex> SpdyOn(HttpExchange& exchange) {
  return NewSpdyMultiplex(
      std::make_unique<PlainPipe>(std::shared_ptr<HttpExchange>(&exchange, [](HttpExchange*) {})));
}

// A SPDY client, on a connection that takes whatever it is sent.
class SessionTest : public ::testing::Test, public HttpExchange {
 protected:
  void Respond(HttpResponse) override {}
  void Start(HttpResponse) override {}
  void Abort() override {}
  void TakeOver() override {}
  void OnGone(Task handler) override { owner_ = std::move(handler); }
  void Finish() override { finished_ = true; }
  void Read(Pipe::OnRead on_read) override { on_read_ = std::move(on_read); }
  void Write(std::string bytes, Task on_sent) override {
    decoder_.Feed(bytes);
    while (const std::optional<spdy::Frame> frame = *decoder_.Next()) {
      if (frame->type == Type::kPing) ++pings_;
      if (frame->type == Type::kData) received_[frame->stream] += frame->data;
      if (frame->last) received_[frame->stream] += "<end>";
    }
    if (on_sent) time_.Post(std::move(on_sent));
  }

  void Send(const spdy::Frame& frame) {
    time_.RunUntilIdle();
    ASSERT_NE(on_read_, nullptr);
    Pipe::OnRead on_read = std::exchange(on_read_, nullptr);
    on_read(encoder_.Encode(frame));
  }

  // Has the agent take the request that is being written to it.
  void CompleteAgentWrite() {
    Task on_written = std::exchange(agent_.on_written, nullptr);
    on_written();
  }

  void Open(uint32_t stream, const std::string& type, spdy::Headers headers = {}) {
    headers.emplace_back("streamtype", type);
    Send({.type = Type::kOpen, .stream = stream, .headers = std::move(headers)});
  }

  // Opens the forwarded connection `id`, with the error stream 4*id+1 and the data stream 4*id+3.
  void Connect(uint32_t id, const std::string& port) {
    const spdy::Headers headers = {{"port", port}, {"requestid", absl::StrCat(id)}};
    Open(4 * id + 1, "error", headers);
    Open(4 * id + 3, "data", headers);
  }

  void RunCommand(const CommandStreams& streams) {
    Session::Run(
        NewCommandSession(time_, SpdyOn(*this), streams, std::make_unique<FakeCall>(agent_)),
        *this);
  }

  void RunPortForward() {
    auto dial = [this](uint16_t, AgentRelay::OnOpen reply) { dials_.push_back(std::move(reply)); };
    Session::Run(NewPortSession(time_, SpdyOn(*this), std::move(dial)), *this);
  }

  VirtualTime time_;
  FakeAgent agent_;
  std::vector<AgentRelay::OnOpen> dials_;
  spdy::Encoder encoder_;
  spdy::Decoder decoder_;
  Pipe::OnRead on_read_;
  std::map<uint32_t, std::string> received_;
  int pings_ = 0;
  bool finished_ = false;
  Task owner_;  // The exchange's OnGone() callback, which owns the session.
};

TEST_F(SessionTest, ReadsTerminalSizesHoweverTheyAreCut) {
  RunCommand({.resize = true});
  Open(1, "resize");
  Send({.stream = 1, .data = R"({"Width":80,"Hei)"});
  Send({.stream = 1, .data = R"(ght":24} {"Width":-1,"Height":1} x} {"width":9,"height":8})"});
  while (agent_.on_written) CompleteAgentWrite();
  std::vector<std::string> sizes;
  for (const std::string& bytes : agent_.requests) {
    v1::ExecRequest request;
    ASSERT_TRUE(request.ParseFromString(bytes));
    sizes.push_back(absl::StrCat(request.resize().width(), "x", request.resize().height()));
  }
  EXPECT_THAT(sizes, ElementsAre("80x24", "9x8"));
}

TEST_F(SessionTest, GivesUpOnAClientThatLeavesAStreamUnopened) {
  RunCommand({.output = true});
  Open(1, "error");
  time_.RunFor(absl::Seconds(31));
  EXPECT_THAT(received_[1], HasSubstr("did not open its streams within 30s"));
  EXPECT_TRUE(finished_ && agent_.cancelled);
}

TEST_F(SessionTest, ProbesAClientThatWaitsForTheAgent) {
  RunCommand({.input = true});
  Open(1, "error");
  Open(3, "stdin");
  time_.RunFor(absl::Minutes(1));
  EXPECT_EQ(pings_, 0);

  Send({.stream = 3, .data = std::string(AgentLink::kFullBytes, 'x')});
  time_.RunFor(absl::Minutes(1));
  EXPECT_EQ(on_read_, nullptr);
  EXPECT_GT(pings_, 0);

  CompleteAgentWrite();
  EXPECT_NE(on_read_, nullptr);
  owner_ = nullptr;
  EXPECT_TRUE(agent_.cancelled);
}

TEST_F(SessionTest, AConnectionThatFailsFreesTheClient) {
  RunPortForward();
  Connect(0, "80");
  Send({.stream = 3, .data = std::string(AgentLink::kFullBytes, 'x')});
  EXPECT_EQ(on_read_, nullptr);
  dials_.at(0)(absl::UnavailableError("the node is down"));
  EXPECT_EQ(received_[1], "the node is down<end>");
  EXPECT_EQ(received_[3], "<end>");

  Connect(1, "80");
  Send({.type = Type::kReset, .stream = 7});
  dials_.at(1)(std::unique_ptr<DuplexCall>(std::make_unique<FakeCall>(agent_)));
  EXPECT_TRUE(agent_.cancelled);
  EXPECT_EQ(received_[5], "<end>");
  EXPECT_FALSE(finished_);
}

TEST_F(SessionTest, RefusesABadPortAndAConnectionTooMany) {
  RunPortForward();
  Connect(0, "http");
  EXPECT_THAT(received_[1], EndsWith("between 1 and 65535, not \"http\"<end>"));
  const uint32_t extra = kMaxForwardedConnections + 1;
  for (uint32_t id = 1; id <= extra; ++id) Connect(id, "80");
  EXPECT_EQ(dials_.size(), kMaxForwardedConnections);
  EXPECT_THAT(received_[4 * extra + 1], HasSubstr("at most 1000 connections"));
}

}  // namespace
}  // namespace pinnace::api_server::streams
