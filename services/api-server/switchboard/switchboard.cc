#include "services/api-server/switchboard/switchboard.h"

#include <array>
#include <utility>

#include <absl/container/flat_hash_set.h>
#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/write.hpp>

#include "services/api-server/https/listen.h"

namespace pinnace {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using Error = boost::system::error_code;

constexpr size_t kRelayBytes = 32 << 10;
// This also ends the loop between two api-servers that each, for a moment, defer to the other.
constexpr size_t kMaxPatches = 10'000;
constexpr absl::Duration kDialTimeout = absl::Seconds(1);
constexpr absl::Duration kAcceptPause = absl::Milliseconds(20);

// Two connections, each of which gets what the other sends. It lives while either is being read.
class Patch : public std::enable_shared_from_this<Patch> {
 public:
  Patch(EventLoop& loop, tcp::socket caller, absl::flat_hash_set<Patch*>& open)
      : loop_(loop),
        open_(open),
        caller_(std::move(caller)),
        server_(loop.io()),
        resolver_(loop.io()) {
    open_.insert(this);
  }

  void Dial(const TcpAddress& server) {
    deadline_ = loop_.RunAfter(kDialTimeout, [this] { Cut(); });
    // Names are resolved one at a time, and that of a dead machine can take seconds.
    Error not_numeric;
    if (const auto ip = asio::ip::make_address(server.host, not_numeric); !not_numeric) {
      server_.async_connect(
          {ip, static_cast<uint16_t>(server.port)},
          [self = shared_from_this()](Error failure) { failure ? self->Cut() : self->Begin(); });
      return;
    }
    resolver_.async_resolve(
        server.host, absl::StrCat(server.port),
        [self = shared_from_this()](Error error, const tcp::resolver::results_type& found) {
          if (error || !self->caller_.is_open()) return self->Cut();
          asio::async_connect(self->server_, found, [self](Error failure, const tcp::endpoint&) {
            failure ? self->Cut() : self->Begin();
          });
        });
  }

  void Cut() {
    open_.erase(this);
    deadline_.Cancel();
    Error ignored;
    std::ignore = caller_.close(ignored);
    std::ignore = server_.close(ignored);
  }

 private:
  using Buffer = std::array<char, kRelayBytes>;

  void Begin() {
    deadline_.Cancel();
    for (tcp::socket* socket : {&caller_, &server_}) {
      Error ignored;
      std::ignore = socket->set_option(tcp::no_delay(true), ignored);
      std::ignore = socket->set_option(tcp::socket::keep_alive(true), ignored);
    }
    Pump(caller_, server_, requests_);
    Pump(server_, caller_, replies_);
  }

  void Pump(tcp::socket& from, tcp::socket& to, Buffer& buffer) {
    from.async_read_some(asio::buffer(buffer), [self = shared_from_this(), &from, &to, &buffer](
                                                   Error error, size_t size) {
      if (error) return self->OnEnd(to, error);
      asio::async_write(to, asio::buffer(buffer, size),
                        [self, &from, &to, &buffer](Error failure, size_t) {
                          failure ? self->Cut() : self->Pump(from, to, buffer);
                        });
    });
  }

  // A caller that has said all may still be owed a reply.
  void OnEnd(tcp::socket& other, Error error) {
    if (error != asio::error::eof || &other == &caller_) return Cut();
    std::ignore = other.shutdown(tcp::socket::shutdown_send, error);
  }

  EventLoop& loop_;
  absl::flat_hash_set<Patch*>& open_;
  tcp::socket caller_;
  tcp::socket server_;
  tcp::resolver resolver_;
  Timer deadline_;
  Buffer requests_;
  Buffer replies_;
};

}  // namespace

class Switchboard::Exchange {
 public:
  explicit Exchange(EventLoop& loop) : loop_(loop), acceptor_(loop.io()) {}

  absl::StatusOr<int> Start(const std::string& address) {
    absl::StatusOr<int> port = Listen(acceptor_, address);
    if (port.ok()) Accept();
    return port;
  }

  void RouteTo(const std::string& address) {
    if (std::exchange(route_, address) == address) return;
    for (Patch* patch : std::exchange(open_, {})) patch->Cut();
  }

 private:
  void Accept() {
    acceptor_.async_accept([this](Error error, tcp::socket caller) {
      if (error) {
        pause_ = loop_.RunAfter(kAcceptPause, [this] { Accept(); });
        return;
      }
      const std::optional<TcpAddress> server = TcpAddress::Parse(route_);
      if (server && open_.size() < kMaxPatches) {
        std::make_shared<Patch>(loop_, std::move(caller), open_)->Dial(*server);
      }
      Accept();
    });
  }

  EventLoop& loop_;
  tcp::acceptor acceptor_;
  std::string route_;
  absl::flat_hash_set<Patch*> open_;
  Timer pause_;
};

Switchboard::Switchboard(EventLoop& loop) : exchange_(std::make_unique<Exchange>(loop)) {}
Switchboard::~Switchboard() = default;

absl::StatusOr<int> Switchboard::Start(const std::string& address) {
  return exchange_->Start(address);
}
void Switchboard::RouteTo(const std::string& address) { exchange_->RouteTo(address); }

}  // namespace pinnace
