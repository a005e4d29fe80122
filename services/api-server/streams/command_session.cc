#include "services/api-server/streams/command_session.h"

#include <array>
#include <limits>
#include <optional>
#include <string>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include "libs/spdy/kubernetes.h"
#include "libs/text/json.h"
#include "pinnace/v1/agent.pb.h"
#include "services/api-server/streams/agent_link.h"

namespace pinnace::api_server::streams {
namespace {

// What a stream is for. A role's value is also the number of its WebSocket channel.
enum Role : uint8_t { kInput, kOutput, kErrorOutput, kExitStatus, kResize, kRoleCount };
constexpr std::array<const char*, kRoleCount> kStreamTypes = {
    spdy::kStdinStream, spdy::kStdoutStream, spdy::kStderrStream, spdy::kErrorStream,
    spdy::kResizeStream};

constexpr absl::Duration kOpeningTimeout = absl::Seconds(30);
constexpr size_t kMaxTerminalSizeBytes = 1024;

// Returns, for each role, whether the client has a stream in that role.
std::array<bool, kRoleCount> RolesOf(const CommandStreams& streams) {
  return {streams.input, streams.output, streams.error_output, /*exit status*/ true,
          streams.resize};
}

// Returns the first role in which the server writes.
Role FirstOutputRole(const CommandStreams& streams) {
  if (streams.output) return kOutput;
  if (streams.error_output) return kErrorOutput;
  return kExitStatus;
}

// Parses {"Width":80,"Height":24}. Go reads the keys in any case, and some clients rely on that.
std::optional<v1::TerminalSize> ParseTerminalSize(absl::string_view text) {
  const absl::StatusOr<Json> json = ParseJson(absl::AsciiStrToLower(text));
  if (!json.ok()) return std::nullopt;
  const auto dimension = [&](absl::string_view key) -> std::optional<uint32_t> {
    const Json* value = FindMember(*json, key);
    if (value == nullptr || !value->is_int64()) return std::nullopt;
    const int64_t count = value->get_int64();
    if (count < 0 || count > std::numeric_limits<uint16_t>::max()) return std::nullopt;
    return count;
  };
  const std::optional<uint32_t> width = dimension("width");
  const std::optional<uint32_t> height = dimension("height");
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
    opening_timeout_ = executor.RunAfter(kOpeningTimeout, [this] {
      EndWithStatus(absl::DeadlineExceededError(absl::StrCat(
          "the client did not open its streams within ", absl::FormatDuration(kOpeningTimeout))));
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
      Close();
    }
  }

  void OnOpen(const spdy::Frame& frame) {
    const size_t role =
        absl::c_find(kStreamTypes, frame.Header(spdy::kStreamTypeHeader)) - kStreamTypes.begin();
    if (role == kRoleCount || !awaited_[role]) return;
    awaited_[role] = false;
    streams_[role] = frame.stream;
    const bool awaits_more = absl::c_linear_search(awaited_, true);
    if (awaits_more) return;
    opening_timeout_.Cancel();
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

  // The resize stream carries flat JSON objects in a row, cut anywhere. A size that cannot be read
  // is skipped.
  void OnResize(absl::string_view data) {
    for (const char c : data) {
      if (partial_size_.size() < kMaxTerminalSizeBytes) partial_size_ += c;
      if (c != '}') continue;
      const std::optional<v1::TerminalSize> size = ParseTerminalSize(partial_size_);
      partial_size_.clear();
      if (!size) continue;
      v1::ExecRequest request;
      *request.mutable_resize() = *size;
      agent_->Send(request.SerializeAsString());
    }
  }

  void ReadAgent() {
    agent_->Read([this](const absl::StatusOr<std::optional<std::string>>& next) {
      v1::ExecResponse reply;
      if (!next.ok()) {
        EndWithStatus(next.status());
      } else if (!next->has_value() || !reply.ParseFromString(**next)) {
        EndWithStatus(absl::InternalError("the node's agent gave no exit code"));
      } else if (reply.has_exit_code()) {
        EndWithStatus(reply.exit_code());
      } else if (reply.has_error_output()) {
        WriteOutput(kErrorOutput, std::move(*reply.mutable_error_output()));
      } else {
        WriteOutput(kOutput, std::move(*reply.mutable_output()));
      }
    });
  }

  // Sends `data` if the client has a stream in that role, and then reads the agent's next reply.
  void WriteOutput(Role role, std::string data) {
    if (!streams_[role]) {
      ReadAgent();
      return;
    }
    client().Write(*streams_[role], std::move(data), [this] {
      if (agent_) ReadAgent();
    });
  }

  void EndWithStatus(const absl::StatusOr<int>& outcome) {
    if (const std::optional<uint32_t> stream = streams_[kExitStatus]) {
      client().Write(*stream, spdy::WriteExitStatus(outcome), /*on_sent=*/nullptr);
    }
    for (const std::optional<uint32_t>& stream : streams_) {
      if (stream) client().EndWriting(*stream);
    }
    Close();
  }

  void Close() {
    opening_timeout_.Cancel();
    agent_.reset();
    client().Finish();
  }

  std::array<bool, kRoleCount> awaited_;  // The roles whose streams the client has yet to open.
  std::array<std::optional<uint32_t>, kRoleCount> streams_;  // The id of each role's open stream.
  std::optional<AgentLink> agent_;                           // Empty once the session is closed.
  std::string partial_size_;  // The start of a terminal size that has not fully arrived.
  Timer opening_timeout_;
};

}  // namespace

std::vector<WebSocketChannel> CommandChannels(const CommandStreams& streams) {
  const std::array<bool, kRoleCount> wanted = RolesOf(streams);
  // An empty message on the first channel that the server writes to says that all is ready.
  const Role first = FirstOutputRole(streams);
  std::vector<WebSocketChannel> channels;
  for (uint8_t role = 0; role < kRoleCount; ++role) {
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
