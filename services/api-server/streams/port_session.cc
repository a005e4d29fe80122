#include "services/api-server/streams/port_session.h"

#include <map>
#include <string>
#include <utility>

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "libs/spdy/kubernetes.h"
#include "pinnace/v1/agent.pb.h"
#include "services/api-server/streams/agent_link.h"

namespace pinnace::api_server::streams {
namespace {

class PortSession final : public Session {
 public:
  PortSession(Executor& executor, std::unique_ptr<Multiplex> client, DialPort dial)
      : Session(executor, std::move(client)), dial_(std::move(dial)) {}

 private:
  struct Connection {
    std::string request_id;
    AgentLink agent;
    std::optional<uint32_t> data_stream;
    std::optional<uint32_t> error_stream;
  };
  using ConnectionPtr = std::shared_ptr<Connection>;
  // What a callback holds if it may outlast its connection. While the connection lives, so does the
  // session.
  using WeakConnection = std::weak_ptr<Connection>;

  bool IsBackedUp() const override {
    const ConnectionPtr connection = last_written_to_.lock();
    return connection && connection->agent.full();
  }

  void OnFrame(spdy::Frame frame) override {
    if (frame.type == spdy::Frame::Type::kOpen) OnOpen(frame);
    const auto found = by_stream_.find(frame.stream);
    if (found == by_stream_.end()) return;
    const ConnectionPtr connection = found->second;
    if (frame.type == spdy::Frame::Type::kReset) {
      Close(*connection, absl::OkStatus());
      return;
    }
    if (frame.stream != connection->data_stream) return;
    if (!frame.data.empty()) {
      v1::PortForwardRequest request;
      request.set_data(std::move(frame.data));
      connection->agent.Send(request.SerializeAsString());
      last_written_to_ = connection;
    }
    if (frame.last) connection->agent.EndWriting();
  }

  void OnOpen(const spdy::Frame& frame) {
    const absl::string_view type = frame.Header(spdy::kStreamTypeHeader);
    const bool is_data = type == spdy::kDataStream;
    if (by_stream_.contains(frame.stream)) return;
    // A stream of an unknown type is ended at once, as is a second stream of the same type.
    if (!is_data && type != spdy::kErrorStream) {
      client().EndWriting(frame.stream);
      return;
    }

    const std::string id(frame.Header(spdy::kRequestIdHeader));
    ConnectionPtr connection = by_request_[id];
    if (!connection) {
      connection =
          std::make_shared<Connection>(Connection{id, AgentLink([this] { ReadClient(); })});
      by_request_[id] = connection;
    }
    std::optional<uint32_t>& stream = is_data ? connection->data_stream : connection->error_stream;
    if (stream) {
      client().EndWriting(frame.stream);
      return;
    }
    stream = frame.stream;
    by_stream_[frame.stream] = connection;

    if (connection->data_stream && connection->error_stream) {
      Dial(connection, frame.Header(spdy::kPortHeader));
    } else if (by_request_.size() > 2 * kMaxForwardedConnections) {
      client().Finish();  // The client keeps opening streams without pairing them.
    }
  }

  // Calls the agent for a connection that has both its streams.
  void Dial(const ConnectionPtr& paired, absl::string_view port_text) {
    const std::optional<uint16_t> port = ParsePort(port_text);
    if (!port) {
      Close(*paired, absl::InvalidArgumentError(absl::StrCat(
                         "the port must be between 1 and 65535, not ", QuotedExcerpt(port_text))));
      return;
    }
    if (by_request_.size() > kMaxForwardedConnections) {
      Close(*paired, absl::ResourceExhaustedError(absl::StrCat("a port-forward carries at most ",
                                                               kMaxForwardedConnections,
                                                               " connections at once")));
      return;
    }
    const WeakConnection weak = paired;
    dial_(*port, [this, weak](absl::StatusOr<std::unique_ptr<DuplexCall>> call) {
      const ConnectionPtr connection = weak.lock();
      if (!connection) return;
      if (!call.ok()) {
        CloseAndResumeClient(*connection, call.status());
        return;
      }
      connection->agent.Open(*std::move(call));
      ReadAgent(weak);
    });
  }

  void ReadAgent(const WeakConnection& weak) {
    const ConnectionPtr reader = weak.lock();
    if (!reader) return;
    reader->agent.Read([this, weak](const absl::StatusOr<std::optional<std::string>>& next) {
      const ConnectionPtr connection = weak.lock();
      if (!next.ok() || !next->has_value()) {
        CloseAndResumeClient(*connection, next.status());
        return;
      }
      v1::PortForwardResponse reply;
      if (!reply.ParseFromString(**next)) {
        CloseAndResumeClient(*connection, absl::InternalError("the agent's reply cannot be read"));
        return;
      }
      client().Write(*connection->data_stream, std::move(*reply.mutable_data()),
                     [this, weak] { ReadAgent(weak); });
    });
  }

  void Close(const Connection& connection, const absl::Status& outcome) {
    if (!outcome.ok() && connection.error_stream) {
      client().Write(*connection.error_stream, std::string(outcome.message()), /*on_sent=*/nullptr);
    }
    for (const std::optional<uint32_t>& stream :
         {connection.data_stream, connection.error_stream}) {
      if (!stream) continue;
      client().EndWriting(*stream);
      by_stream_.erase(*stream);
    }
    by_request_.erase(connection.request_id);
    if (last_written_to_.lock().get() == &connection) last_written_to_.reset();
  }

  // Closes `connection`, and reads from the client again, in case the connection's full queue had
  // paused that.
  void CloseAndResumeClient(const Connection& connection, const absl::Status& outcome) {
    Close(connection, outcome);
    ReadClient();
  }

  DialPort dial_;
  std::map<std::string, ConnectionPtr> by_request_;
  std::map<uint32_t, ConnectionPtr> by_stream_;
  // The connection that last got data from the client. No other can have a full queue, because the
  // client is not read while this one's is full.
  WeakConnection last_written_to_;
};

}  // namespace

std::optional<uint16_t> ParsePort(absl::string_view text) {
  uint32_t port = 0;
  if (!absl::SimpleAtoi(text, &port) || port < 1 || port > UINT16_MAX) return std::nullopt;
  return port;
}

std::vector<WebSocketChannel> PortChannels(const std::vector<uint16_t>& ports) {
  std::vector<WebSocketChannel> channels;
  for (const uint16_t port : ports) {
    const std::string request_id = absl::StrCat(channels.size());
    const std::string little_endian = {static_cast<char>(port), static_cast<char>(port >> 8)};
    for (const char* type : {spdy::kDataStream, spdy::kErrorStream}) {
      channels.push_back({.number = static_cast<uint8_t>(channels.size()),
                          .headers = {{spdy::kStreamTypeHeader, type},
                                      {spdy::kPortHeader, absl::StrCat(port)},
                                      {spdy::kRequestIdHeader, request_id}},
                          .greeting = little_endian});
    }
  }
  return channels;
}

std::shared_ptr<Session> NewPortSession(Executor& executor, std::unique_ptr<Multiplex> client,
                                        DialPort dial) {
  return std::make_shared<PortSession>(executor, std::move(client), std::move(dial));
}

}  // namespace pinnace::api_server::streams
