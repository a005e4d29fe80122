#include "services/api-server/streams/command_session.h"

#include <array>
#include <limits>
#include <string>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include "libs/spdy/kubernetes.h"
#include "libs/text/json.h"
#include "pinnace/v1/agent.pb.h"
#include "services/api-server/streams/agent_link.h"

namespace pinnace::api_server::streams {
namespace {

// In the order of their WebSocket channels.
enum Role : uint8_t { kInput, kOutput, kErrorOutput, kExitStatus, kResize, kRoles };
constexpr std::array<const char*, kRoles> kStreamTypes = {spdy::kStdinStream, spdy::kStdoutStream,
                                                          spdy::kStderrStream, spdy::kErrorStream,
                                                          spdy::kResizeStream};

constexpr absl::Duration kOpeningTimeout = absl::Seconds(30);
constexpr size_t kMaxSizeBytes = 1024;

std::array<bool, kRoles> RolesOf(const CommandStreams& streams) {
  return {streams.input, streams.output, streams.error_output, true, streams.resize};
}

// From {"Width":80,"Height":24}. Go reads the keys in any case, and some clients rely on that.
std::optional<v1::TerminalSize> ParseTerminalSize(absl::string_view text) {
  const absl::StatusOr<Json> json = ParseJson(absl::AsciiStrToLower(text));
  if (!json.ok()) return std::nullopt;
  const auto cells = [&](absl::string_view key) -> std::optional<uint32_t> {
    const Json* value = FindMember(*json, key);
    if (value == nullptr || !value->is_int64()) return std::nullopt;
    const int64_t count = value->get_int64();
    if (count < 0 || count > std::numeric_limits<uint16_t>::max()) return std::nullopt;
    return count;
  };
  const std::optional<uint32_t> width = cells("width");
  const std::optional<uint32_t> height = cells("height");
  if (!width || !height) return std::nullopt;
  v1::TerminalSize size;
  size.set_width(*width);
  size.set_height(*height);
  return size;
}

class CommandSession final : public Session {
 public:
  CommandSession(Executor& executor, std::unique_ptr<Multiplex> client,
                 const CommandStreams& streams, std::unique_ptr<DuplexCall> call)
      : Session(executor, std::move(client)),
        awaited_(RolesOf(streams)),
        agent_(std::in_place, [this] { ReadClient(); }) {
    agent_->Open(std::move(call));
    opening_ = executor.RunAfter(kOpeningTimeout, [this] {
      End(absl::DeadlineExceededError(absl::StrCat("the client did not open its streams within ",
                                                   absl::FormatDuration(kOpeningTimeout))));
    });
  }

 private:
  bool IsBackedUp() const override { return !agent_ || agent_->full(); }

  void OnFrame(spdy::Frame frame) override {
    if (frame.type == spdy::Frame::Type::kOpen) OnOpen(frame);
    const bool reset = frame.type == spdy::Frame::Type::kReset;
    if (frame.stream == streams_[kInput]) {
      OnInput(std::move(frame.data), frame.last || reset);
    } else if (frame.stream == streams_[kResize]) {
      OnResize(frame.data);
    } else if (frame.stream == streams_[kExitStatus] && reset) {
      Leave();
    }
  }

  void OnOpen(const spdy::Frame& frame) {
    const size_t role =
        absl::c_find(kStreamTypes, frame.Header(spdy::kStreamTypeHeader)) - kStreamTypes.begin();
    if (role == kRoles || !std::exchange(awaited_[role], false)) return;
    streams_[role] = frame.stream;
    if (absl::c_linear_search(awaited_, true)) return;
    opening_.Cancel();
    ReadAgent();
  }

  void OnInput(std::string data, bool last) {
    v1::ExecRequest request;
    if (!data.empty()) {
      request.set_input(std::move(data));
      agent_->Send(request.SerializeAsString());
    }
    if (last) {
      request.set_close_input(true);
      agent_->Send(request.SerializeAsString());
    }
  }

  // Sizes are flat JSON objects in a row, cut anywhere. One that cannot be read is skipped.
  void OnResize(absl::string_view data) {
    for (const char c : data) {
      if (size_text_.size() < kMaxSizeBytes) size_text_ += c;
      if (c != '}') continue;
      if (const auto size = ParseTerminalSize(std::exchange(size_text_, {}))) {
        v1::ExecRequest request;
        *request.mutable_resize() = *size;
        agent_->Send(request.SerializeAsString());
      }
    }
  }

  void ReadAgent() {
    agent_->Read([this](const absl::StatusOr<std::optional<std::string>>& next) {
      if (!next.ok()) return End(next.status());
      v1::ExecResponse reply;
      if (!*next || !reply.ParseFromString(**next)) {
        return End(absl::InternalError("the node's agent gave no exit code"));
      }
      if (reply.has_exit_code()) return End(reply.exit_code());
      if (reply.has_error_output()) return Show(kErrorOutput, *reply.mutable_error_output());
      Show(kOutput, *reply.mutable_output());
    });
  }

  void Show(Role role, std::string& data) {
    if (!streams_[role]) return ReadAgent();
    client().Write(*streams_[role], std::move(data), [this] {
      if (agent_) ReadAgent();
    });
  }

  void End(const absl::StatusOr<int>& outcome) {
    if (const std::optional<uint32_t> stream = streams_[kExitStatus]) {
      client().Write(*stream, spdy::WriteExitStatus(outcome), nullptr);
    }
    for (const std::optional<uint32_t>& stream : streams_) {
      if (stream) client().EndWriting(*stream);
    }
    Leave();
  }

  void Leave() {
    opening_.Cancel();
    agent_.reset();
    client().Finish();
  }

  std::array<bool, kRoles> awaited_;
  std::array<std::optional<uint32_t>, kRoles> streams_;
  std::optional<AgentLink> agent_;  // Empty once it is all over.
  std::string size_text_;
  Timer opening_;
};

}  // namespace

std::vector<WebSocketChannel> CommandChannels(const CommandStreams& streams) {
  const std::array<bool, kRoles> wanted = RolesOf(streams);
  // An empty message on the first channel that the server writes to says that all is ready.
  const Role first = streams.output ? kOutput : streams.error_output ? kErrorOutput : kExitStatus;
  std::vector<WebSocketChannel> channels;
  for (uint8_t role = 0; role < kRoles; ++role) {
    if (!wanted[role]) continue;
    channels.push_back({role, {{spdy::kStreamTypeHeader, kStreamTypes[role]}}});
    if (role == first) channels.back().greeting = "";
  }
  return channels;
}

std::shared_ptr<Session> NewCommandSession(Executor& executor, std::unique_ptr<Multiplex> client,
                                           const CommandStreams& streams,
                                           std::unique_ptr<DuplexCall> call) {
  return std::make_shared<CommandSession>(executor, std::move(client), streams, std::move(call));
}

}  // namespace pinnace::api_server::streams
