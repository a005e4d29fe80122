#include <deque>
#include <set>
#include <utility>

#include "services/api-server/streams/multiplex.h"

namespace pinnace::api_server::streams {
namespace {

// New in v5.channel.k8s.io. A message on it names a channel on which the client will write no more.
constexpr uint8_t kCloseChannel = 255;

// A stream has the number of its channel.
class ChannelMultiplex final : public Multiplex {
 public:
  ChannelMultiplex(std::unique_ptr<WebSocket> socket, std::vector<WebSocketChannel> channels)
      : socket_(std::move(socket)) {
    for (WebSocketChannel& channel : channels) {
      writable_.insert(channel.number);
      arrived_.push_back({.type = spdy::Frame::Type::kOpen,
                          .stream = channel.number,
                          .headers = std::move(channel.headers)});
      if (channel.greeting) Write(channel.number, *std::move(channel.greeting), nullptr);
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
      if (!part.empty()) Take(std::move(part));
      if (socket_->message_ended()) reading_.reset();
      on_more();
    });
  }

  void Write(uint32_t stream, std::string data, Task on_sent) override {
    data.insert(data.begin(), static_cast<char>(stream));
    socket_->Write(std::move(data), std::move(on_sent));
  }

  void EndWriting(uint32_t stream) override {
    writable_.erase(stream);
    if (writable_.empty()) Finish();
  }

  void Probe() override { socket_->Pong(); }
  void Finish() override { socket_->Finish(); }

 private:
  void Take(std::string part) {
    if (!reading_) {
      reading_ = static_cast<uint8_t>(part.front());
      part.erase(0, 1);
    }
    if (part.empty()) return;
    if (*reading_ == kCloseChannel) {
      arrived_.push_back({.stream = static_cast<uint8_t>(part.front()), .last = true});
    } else {
      arrived_.push_back({.stream = *reading_, .data = std::move(part)});
    }
  }

  const std::unique_ptr<WebSocket> socket_;
  std::set<uint32_t> writable_;
  std::optional<uint8_t> reading_;  // The channel of the message that is arriving.
  std::deque<spdy::Frame> arrived_;
};

}  // namespace

std::unique_ptr<Multiplex> NewChannelMultiplex(std::unique_ptr<WebSocket> socket,
                                               std::vector<WebSocketChannel> channels) {
  return std::make_unique<ChannelMultiplex>(std::move(socket), std::move(channels));
}

}  // namespace pinnace::api_server::streams
