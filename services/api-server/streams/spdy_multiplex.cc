#include <utility>

#include "services/api-server/streams/multiplex.h"

namespace pinnace::api_server::streams {
namespace {

class SpdyMultiplex final : public Multiplex {
 public:
  explicit SpdyMultiplex(std::unique_ptr<Pipe> pipe) : pipe_(std::move(pipe)) {}

  std::optional<spdy::Frame> Next() override {
    while (true) {
      absl::StatusOr<std::optional<spdy::Frame>> next = decoder_.Next();
      if (!next.ok()) {
        Finish();
        return std::nullopt;
      }
      if (!next->has_value()) return std::nullopt;
      const spdy::Frame& frame = **next;
      switch (frame.type) {
        case Type::kOpen:
          SendControlFrame({.type = Type::kAccept, .stream = frame.stream});
          return *std::move(next);
        case Type::kData:
        case Type::kReset:
          return *std::move(next);
        case Type::kPing:
          if (frame.stream != kOwnPingId) SendControlFrame(frame);
          break;
        case Type::kGoAway:
          Finish();
          return std::nullopt;
        case Type::kAccept:
          break;
      }
    }
  }

  // The client is not read while it has yet to take the server's control frames. Otherwise it could
  // pile up answers without bound, by pinging or opening streams.
  void Await(Task on_more) override {
    if (unsent_control_frames_ > 0) {
      postponed_await_ = std::move(on_more);
      return;
    }
    pipe_->Read([this, on_more = std::move(on_more)](const std::string& bytes) mutable {
      decoder_.Feed(bytes);
      on_more();
    });
  }

  void Write(uint32_t stream, std::string data, Task on_sent) override {
    pipe_->Write(encoder_.Encode({.stream = stream, .data = std::move(data)}), std::move(on_sent));
  }

  void EndWriting(uint32_t stream) override {
    pipe_->Write(encoder_.Encode({.stream = stream, .last = true}), /*on_sent=*/nullptr);
  }

  void Probe() override {
    if (unsent_control_frames_ == 0) SendControlFrame({.type = Type::kPing, .stream = kOwnPingId});
  }

  void Finish() override { pipe_->Finish(); }

 private:
  using Type = spdy::Frame::Type;
  static constexpr uint32_t kOwnPingId = 2;  // The ids of a client's pings are odd.

  void SendControlFrame(const spdy::Frame& frame) {
    ++unsent_control_frames_;
    pipe_->Write(encoder_.Encode(frame), [this] {
      --unsent_control_frames_;
      if (unsent_control_frames_ > 0 || !postponed_await_) return;
      Task on_more = std::exchange(postponed_await_, nullptr);
      Await(std::move(on_more));
    });
  }

  const std::unique_ptr<Pipe> pipe_;
  spdy::Encoder encoder_;
  spdy::Decoder decoder_;
  int unsent_control_frames_ = 0;
  Task postponed_await_;  // The callback of an Await() that waits for the control frames.
};

}  // namespace

std::unique_ptr<Multiplex> NewSpdyMultiplex(std::unique_ptr<Pipe> pipe) {
  return std::make_unique<SpdyMultiplex>(std::move(pipe));
}

}  // namespace pinnace::api_server::streams
