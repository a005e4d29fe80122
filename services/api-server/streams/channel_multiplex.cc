#include <deque>
#include <set>
#include <utility>

#include "services/api-server/streams/multiplex.h"

namespace pinnace::api_server::streams {
namespace {

// This channel is new in v5.channel.k8s.io. A message on it names a channel on which the client
// will write no more.
constexpr uint8_t kCloseChannel = 255;

// Presents the channels of a WebSocket as streams. A stream's id is the number of its channel.
class ChannelMultiplex final : public Multiplex {
 public:
  ChannelMultiplex(std::unique_ptr<WebSocket> socket, std::vector<WebSocketChannel> channels)
      : socket_(std::move(socket)) {
    for (WebSocketChannel& channel : channels) {
      writable_channels_.insert(channel.number);
      arrived_.push_back({.type = spdy::Frame::Type::kOpen,
                          .stream = channel.number,
                          .headers = std::move(channel.headers)});
      if (channel.greeting) {
        Write(channel.number, *std::move(channel.greeting), /*on_sent=*/nullptr);
      }
    }
  }

  std::optional<spdy::Frame> Next() override {
    if (arrived_.empty()) return std::nullopt;
    spdy::Frame frame = std::move(arrived_.front());
    arrived_.pop_front();
    return frame;
  }

  void Await(Task on_more) override {
    socket_->Read([this, on_more = std::move(on_more)](std::string part) mutable {
      if (!part.empty()) OnMessagePart(std::move(part));
      if (socket_->message_ended()) current_channel_.reset();
      on_more();
    });
  }

  void Write(uint32_t stream, std::string data, Task on_sent) override {
    data.insert(data.begin(), static_cast<char>(stream));
    socket_->Write(std::move(data), std::move(on_sent));
  }

  void EndWriting(uint32_t stream) override {
    writable_channels_.erase(stream);
    if (writable_channels_.empty()) Finish();
  }

  void Probe() override { socket_->Pong(); }
  void Finish() override { socket_->Finish(); }

 private:
  void OnMessagePart(std::string part) {
    if (!current_channel_) {
      current_channel_ = static_cast<uint8_t>(part.front());
      part.erase(0, 1);
    }
    if (part.empty()) return;
    if (*current_channel_ == kCloseChannel) {
      arrived_.push_back({.stream = static_cast<uint8_t>(part.front()), .last = true});
    } else {
      arrived_.push_back({.stream = *current_channel_, .data = std::move(part)});
    }
  }

  const std::unique_ptr<WebSocket> socket_;
  std::set<uint32_t> writable_channels_;
  std::optional<uint8_t> current_channel_;  // The channel of the message that is arriving.
  std::deque<spdy::Frame> arrived_;         // The frames that Next() has yet to return.
};

}  // namespace

std::unique_ptr<Multiplex> NewChannelMultiplex(std::unique_ptr<WebSocket> socket,
                                               std::vector<WebSocketChannel> channels) {
  return std::make_unique<ChannelMultiplex>(std::move(socket), std::move(channels));
}

}  // namespace pinnace::api_server::streams
