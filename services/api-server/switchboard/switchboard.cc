#include "services/api-server/switchboard/switchboard.h"

#include <array>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>
#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/write.hpp>

#include "libs/base/open_files.h"
#include "services/api-server/https/listen.h"

namespace pinnace::api_server {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using Error = boost::system::error_code;

constexpr size_t kProxyBufferBytes = 32 << 10;
constexpr absl::Duration kDialTimeout = absl::Seconds(1);
constexpr absl::Duration kAcceptPause = absl::Milliseconds(20);
// A connection takes the caller's socket, the socket to the server, and the server's own socket if
// the server is this process.
constexpr size_t kFilesPerConnection = 3;
// A misrouted connection is closed when its server has been silent this long. An api-server that
// has only lost etcd's quorum answers a write within about three seconds.
constexpr absl::Duration kMisroutedSilenceTimeout = absl::Seconds(5);
// When a connection becomes misrouted, a call that is under way on it gets this long to hear that
// its server is not active.
constexpr absl::Duration kTimeToBeRefused = absl::Seconds(1);

class ProxiedConnection;

// A switchboard's open connections. Each is in exactly one of the two sets.
struct OpenConnections {
  absl::flat_hash_set<ProxiedConnection*> routed;
  absl::flat_hash_set<ProxiedConnection*> misrouted;
};

// A caller's socket and a socket to a server, each of which is sent what the other receives. Its
// pending operations own it, so it lives while either socket is being read.
class ProxiedConnection : public std::enable_shared_from_this<ProxiedConnection> {
 public:
  ProxiedConnection(EventLoop& loop, tcp::socket caller, OpenConnections& connections)
      : loop_(loop),
        connections_(connections),
        caller_(std::move(caller)),
        server_(loop.io()),
        resolver_(loop.io()) {
    connections_.routed.insert(this);
  }

  // Connects to `server`, or failing that to `fallback`.
  void Dial(const TcpAddress& server, std::optional<TcpAddress> fallback) {
    server_address_ = server.ToString();
    fallback_ = std::move(fallback);
    ++current_dial_;
    dial_timeout_ = loop_.RunAfter(
        kDialTimeout, [this, dial = current_dial_] { OnDialled(dial, asio::error::timed_out); });
    // An IP address skips the resolver, which takes names one at a time, and can take seconds over
    // the name of a dead machine.
    Error not_numeric;
    if (const auto ip = asio::ip::make_address(server.host, not_numeric); !not_numeric) {
      server_.async_connect({ip, static_cast<uint16_t>(server.port)},
                            [self = shared_from_this(), dial = current_dial_](Error error) {
                              self->OnDialled(dial, error);
                            });
      return;
    }
    resolver_.async_resolve(server.host, absl::StrCat(server.port),
                            [self = shared_from_this(), dial = current_dial_](
                                Error error, const tcp::resolver::results_type& found) {
                              self->OnResolved(dial, error, found);
                            });
  }

  void MarkMisrouted() {
    connections_.routed.erase(this);
    connections_.misrouted.insert(this);
    protected_until_ = loop_.Now() + kTimeToBeRefused;
    RestartSilenceTimer();
  }

  // Settles a misrouted connection, now that the api-server at `active` is known to be the active
  // one.
  void KeepOrClose(const std::string& active) {
    if (server_address_ == active) {
      connections_.misrouted.erase(this);
      connections_.routed.insert(this);
      silence_timeout_.Cancel();
    } else if (loop_.Now() >= protected_until_) {
      Close();
    }
  }

  void Close() {
    connections_.routed.erase(this);
    connections_.misrouted.erase(this);
    ++current_dial_;
    dial_timeout_.Cancel();
    silence_timeout_.Cancel();
    Error ignored;
    std::ignore = caller_.close(ignored);
    std::ignore = server_.close(ignored);
  }

 private:
  using Buffer = std::array<char, kProxyBufferBytes>;

  void OnResolved(int dial, Error error, const tcp::resolver::results_type& found) {
    if (error || dial != current_dial_) {
      OnDialled(dial, error);
      return;
    }
    const auto still_wanted = [this, dial](Error, const tcp::endpoint&) {
      return dial == current_dial_;
    };
    asio::async_connect(server_, found, still_wanted,
                        [self = shared_from_this(), dial](Error failure, const tcp::endpoint&) {
                          self->OnDialled(dial, failure);
                        });
  }

  void OnDialled(int dial, Error error) {
    if (dial != current_dial_) return;
    if (!error) {
      StartForwarding();
      return;
    }
    if (!fallback_) {
      Close();
      return;
    }
    // Trying another server is safe: no byte has been passed on yet, so no call can be made twice.
    std::ignore = server_.close(error);
    MarkMisrouted();
    Dial(TcpAddress(*fallback_), std::nullopt);
  }

  void RestartSilenceTimer() {
    silence_timeout_ = loop_.RunAfter(kMisroutedSilenceTimeout, [this] { Close(); });
  }

  void StartForwarding() {
    dial_timeout_.Cancel();
    for (tcp::socket* socket : {&caller_, &server_}) {
      Error ignored;
      std::ignore = socket->set_option(tcp::no_delay(true), ignored);
      std::ignore = socket->set_option(tcp::socket::keep_alive(true), ignored);
    }
    Forward(caller_, server_, requests_);
    Forward(server_, caller_, replies_);
  }

  // Passes whatever `from` receives on to `to`, until either fails.
  void Forward(tcp::socket& from, tcp::socket& to, Buffer& buffer) {
    auto on_read = [self = shared_from_this(), &from, &to, &buffer](Error error, size_t size) {
      if (error) {
        self->OnReadFailed(from, error);
      } else {
        self->OnRead(from, to, buffer, size);
      }
    };
    from.async_read_some(asio::buffer(buffer), std::move(on_read));
  }

  void OnRead(tcp::socket& from, tcp::socket& to, Buffer& buffer, size_t size) {
    if (&from == &server_ && connections_.misrouted.contains(this)) RestartSilenceTimer();
    auto on_written = [self = shared_from_this(), &from, &to, &buffer](Error error, size_t) {
      if (error) {
        self->Close();
      } else {
        self->Forward(from, to, buffer);
      }
    };
    asio::async_write(to, asio::buffer(buffer, size), std::move(on_written));
  }

  void OnReadFailed(const tcp::socket& from, Error error) {
    // A caller that has finished sending may still be owed a reply.
    if (&from == &caller_ && error == asio::error::eof) {
      std::ignore = server_.shutdown(tcp::socket::shutdown_send, error);
    } else {
      Close();
    }
  }

  EventLoop& loop_;
  OpenConnections& connections_;
  tcp::socket caller_;
  tcp::socket server_;
  tcp::resolver resolver_;
  std::string server_address_;
  std::optional<TcpAddress> fallback_;
  // Numbers the dial in progress, so that what an earlier dial reports is ignored.
  int current_dial_ = 0;
  Timer dial_timeout_;
  Timer silence_timeout_;
  // Until this time, a misrouted connection stays open even if another server is known to be
  // active.
  absl::Time protected_until_ = absl::InfinitePast();
  Buffer requests_;
  Buffer replies_;
};

}  // namespace

class Switchboard::Listener {
 public:
  explicit Listener(EventLoop& loop) : loop_(loop), acceptor_(loop.io()) {}

  absl::StatusOr<int> Start(const std::string& address) {
    RaiseOpenFileLimit();
    SetFilesPerConnection(kFilesPerConnection);
    absl::StatusOr<int> port = Listen(acceptor_, address);
    if (port.ok()) Accept();
    return port;
  }

  void SetOwnFront(const std::string& address) { own_front_ = address; }

  void SetActivePeer(const std::string& address) {
    if (address != active_peer_) {
      active_peer_ = address;
      const std::vector<ProxiedConnection*> routed(connections_.routed.begin(),
                                                   connections_.routed.end());
      for (ProxiedConnection* connection : routed) connection->MarkMisrouted();
    }
    if (!address.empty()) ResolveMisrouted(address);
  }

  void OnBecameActive() { ResolveMisrouted(own_front_); }

 private:
  void ResolveMisrouted(const std::string& active) {
    const std::vector<ProxiedConnection*> misrouted(connections_.misrouted.begin(),
                                                    connections_.misrouted.end());
    for (ProxiedConnection* connection : misrouted) connection->KeepOrClose(active);
  }

  // A front makes room at its limit by closing an idle connection, which ends the proxied one too.
  // So the switchboard lets a few more through than a front takes. The limit also ends the loop
  // between two api-servers that each, for a moment, defer to the other.
  bool HasRoom() const {
    const size_t limit = ConnectionsPerListener();
    const size_t headroom = limit / 10;
    return connections_.routed.size() + connections_.misrouted.size() <= limit + headroom;
  }

  void Accept() {
    if (!HasRoom()) {
      AcceptLater();
      return;
    }
    acceptor_.async_accept([this](Error error, tcp::socket caller) {
      if (error) {
        AcceptLater();
        return;
      }
      Connect(std::move(caller));
      Accept();
    });
  }

  void AcceptLater() {
    pause_ = loop_.RunAfter(kAcceptPause, [this] { Accept(); });
  }

  void Connect(tcp::socket caller) {
    const std::optional<TcpAddress> own = TcpAddress::Parse(own_front_);
    const std::optional<TcpAddress> active_peer = TcpAddress::Parse(active_peer_);
    if (!own && !active_peer) return;
    const auto connection =
        std::make_shared<ProxiedConnection>(loop_, std::move(caller), connections_);
    if (active_peer) {
      connection->Dial(*active_peer, own);
    } else {
      connection->Dial(*own, std::nullopt);
    }
  }

  EventLoop& loop_;
  tcp::acceptor acceptor_;
  std::string own_front_;
  std::string active_peer_;
  OpenConnections connections_;
  Timer pause_;
};

Switchboard::Switchboard(EventLoop& loop) : listener_(std::make_unique<Listener>(loop)) {}
Switchboard::~Switchboard() = default;

absl::StatusOr<int> Switchboard::Start(const std::string& address) {
  return listener_->Start(address);
}
void Switchboard::SetOwnFront(const std::string& address) { listener_->SetOwnFront(address); }
void Switchboard::SetActivePeer(const std::string& address) { listener_->SetActivePeer(address); }
void Switchboard::OnBecameActive() { listener_->OnBecameActive(); }

}  // namespace pinnace::api_server
