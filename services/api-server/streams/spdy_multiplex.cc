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
      if (!next.ok()) Finish();
      if (!next.ok() || !*next) return std::nullopt;
      const spdy::Frame& frame = **next;
      switch (frame.type) {
        case Type::kOpen:
          Answer({.type = Type::kAccept, .stream = frame.stream});
          return *std::move(next);
        case Type::kData:
        case Type::kReset:
          return *std::move(next);
        case Type::kPing:
          if (frame.stream != kOwnPing) Answer(frame);
          break;
        case Type::kGoAway:
          Finish();
          return std::nullopt;
        case Type::kAccept:
          break;
      }
    }
  }

  // A client that takes no answers gets to ask for no more.
  void Await(Task on_more) override {
    if (unsent_answers_ > 0) {
      postponed_ = std::move(on_more);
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
    pipe_->Write(encoder_.Encode({.stream = stream, .last = true}), nullptr);
  }

  void Probe() override {
    if (unsent_answers_ == 0) Answer({.type = Type::kPing, .stream = kOwnPing});
  }

  void Finish() override { pipe_->Finish(); }

 private:
  using Type = spdy::Frame::Type;
  static constexpr uint32_t kOwnPing = 2;  // A client's are odd.

  void Answer(const spdy::Frame& frame) {
    ++unsent_answers_;
    pipe_->Write(encoder_.Encode(frame), [this] {
      if (--unsent_answers_ == 0 && postponed_) Await(std::exchange(postponed_, nullptr));
    });
  }

  const std::unique_ptr<Pipe> pipe_;
  spdy::Encoder encoder_;
  spdy::Decoder decoder_;
  int unsent_answers_ = 0;
  Task postponed_;
};

}  // namespace

std::unique_ptr<Multiplex> NewSpdyMultiplex(std::unique_ptr<Pipe> pipe) {
  return std::make_unique<SpdyMultiplex>(std::move(pipe));
}

}  // namespace pinnace::api_server::streams
