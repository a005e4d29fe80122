#include "services/api-server/streams/websocket.h"

#include <array>
#include <deque>
#include <string>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/websocket/stream.hpp>

namespace pinnace::api_server::streams {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
namespace websocket = boost::beast::websocket;
using Error = boost::beast::error_code;

// Adapts an HttpExchange to the socket interface that Beast expects, whose names these methods
// have. When the connection ends, pending handlers are dropped and never run.
class ExchangeSocket {
 public:
  using executor_type = asio::io_context::executor_type;

  ExchangeSocket(asio::io_context& io, HttpExchange& exchange) : io_(io), exchange_(exchange) {}

  executor_type get_executor() { return io_.get_executor(); }

  template <typename Buffers, typename Handler>
  void async_read_some(const Buffers& space, Handler handler) {
    if (unread_.empty()) {
      exchange_.Read([this, space, handler = std::move(handler)](std::string bytes) mutable {
        unread_ = std::move(bytes);
        handler(Error(), MoveInto(space));
      });
      return;
    }
    const size_t size = MoveInto(space);
    asio::post(io_,
               Task([size, handler = std::move(handler)]() mutable { handler(Error(), size); }));
  }

  template <typename Buffers, typename Handler>
  void async_write_some(const Buffers& bytes, Handler handler) {
    exchange_.Write(boost::beast::buffers_to_string(bytes),
                    [size = asio::buffer_size(bytes), handler = std::move(handler)]() mutable {
                      handler(Error(), size);
                    });
  }

  // The handshake is synchronous, and calls only this overload of write_some().
  template <typename Buffers>
  size_t write_some(const Buffers& bytes, Error& error) {
    error = {};
    exchange_.Write(boost::beast::buffers_to_string(bytes), nullptr);
    return asio::buffer_size(bytes);
  }
  // Beast requires these three declarations, and never calls them.
  template <typename Buffers>
  size_t write_some(const Buffers& bytes);
  template <typename Buffers>
  size_t read_some(const Buffers& space, Error& error);
  template <typename Buffers>
  size_t read_some(const Buffers& space);

  // Beast finds these two functions by argument-dependent lookup.
  template <typename Handler>
  friend void async_teardown(boost::beast::role_type, ExchangeSocket& socket, Handler handler) {
    asio::post(socket.io_, Task([handler = std::move(handler)]() mutable { handler(Error()); }));
  }
  friend void beast_close_socket(ExchangeSocket& socket) { socket.exchange_.Finish(); }

 private:
  template <typename Buffers>
  size_t MoveInto(const Buffers& space) {
    const size_t size = asio::buffer_copy(space, asio::buffer(unread_));
    unread_.erase(0, size);
    return size;
  }

  asio::io_context& io_;
  HttpExchange& exchange_;
  std::string unread_;
};

class BeastWebSocket final : public WebSocket {
 public:
  BeastWebSocket(EventLoop& loop, std::shared_ptr<HttpExchange> exchange)
      : exchange_(std::move(exchange)), stream_(loop.io(), *exchange_) {
    stream_.binary(true);
    stream_.auto_fragment(false);
    stream_.read_message_max(0);
  }

  void Accept(absl::string_view key, absl::string_view protocol) {
    // The real request has been parsed already, so Beast is given a minimal one to answer.
    websocket::request_type request(http::verb::get, "/", /*version=*/11);
    request.set(http::field::host, "api-server");
    request.set(http::field::connection, "Upgrade");
    request.set(http::field::upgrade, "websocket");
    request.set(http::field::sec_websocket_version, "13");
    request.set(http::field::sec_websocket_key, std::string(key));
    stream_.set_option(websocket::stream_base::decorator(
        [protocol = std::string(protocol)](websocket::response_type& response) {
          response.set(http::field::server, "pinnace");
          response.set(http::field::sec_websocket_protocol, protocol);
        }));
    exchange_->TakeOver();
    Error error;
    stream_.accept(request, error);
    if (error) End();
  }

  bool message_ended() const override { return stream_.is_message_done(); }

  void Read(OnRead on_read) override {
    if (finishing_) return;
    stream_.async_read_some(asio::buffer(incoming_),
                            Then([this, on_read = std::move(on_read)](size_t size) mutable {
                              on_read(std::string(incoming_.data(), size));
                            }));
  }

  void Write(std::string bytes, Task on_sent) override {
    if (finishing_) return;
    outgoing_.push_back({std::move(bytes), std::move(on_sent)});
    if (outgoing_.size() == 1) SendNext();
  }

  void Pong() override {
    if (finishing_ || ponging_) return;
    ponging_ = true;
    stream_.async_pong({}, Then([this](size_t) { ponging_ = false; }));
  }

  void Finish() override {
    if (finishing_) return;
    finishing_ = true;
    if (outgoing_.empty()) SendNext();
  }

 private:
  struct OutgoingMessage {
    std::string bytes;
    Task on_sent;
  };

  // Runs `next` after an operation that succeeds, and ends the connection after one that fails.
  // Beast may call it after the socket is destroyed, and then it does nothing.
  struct Completion {
    void operator()(Error error, size_t size = 0) {
      const std::shared_ptr<BeastWebSocket*> socket = owner.lock();
      if (socket == nullptr) return;
      if (error) {
        (*socket)->End();
      } else {
        next(size);
      }
    }

    std::weak_ptr<BeastWebSocket*> owner;
    absl::AnyInvocable<void(size_t)> next;
  };

  Completion Then(absl::AnyInvocable<void(size_t)> next) { return {self_, std::move(next)}; }

  void SendNext() {
    if (!outgoing_.empty()) {
      stream_.async_write(asio::buffer(outgoing_.front().bytes),
                          Then([this](size_t) { OnSent(); }));
    } else if (finishing_) {
      stream_.async_close(websocket::close_code::normal, Then([this](size_t) { End(); }));
    }
  }

  void OnSent() {
    Task on_sent = std::move(outgoing_.front().on_sent);
    outgoing_.pop_front();
    SendNext();
    if (on_sent) on_sent();
  }

  void End() {
    finishing_ = true;
    exchange_->Finish();
  }

  const std::shared_ptr<HttpExchange> exchange_;
  std::array<char, 32 << 10> incoming_;
  std::deque<OutgoingMessage> outgoing_;  // The first message is being sent.
  bool ponging_ = false;                  // Whether a pong is being sent.
  bool finishing_ = false;  // Set by Finish() or End(). Later reads and writes are then ignored.
  websocket::stream<ExchangeSocket, /*deflateSupported=*/false> stream_;
  // Completions hold this weakly, to tell whether the socket still exists.
  const std::shared_ptr<BeastWebSocket*> self_ = std::make_shared<BeastWebSocket*>(this);
};

}  // namespace

std::unique_ptr<WebSocket> AcceptWebSocket(EventLoop& loop, std::shared_ptr<HttpExchange> exchange,
                                           absl::string_view key, absl::string_view protocol) {
  auto socket = std::make_unique<BeastWebSocket>(loop, std::move(exchange));
  socket->Accept(key, protocol);
  return socket;
}

}  // namespace pinnace::api_server::streams
