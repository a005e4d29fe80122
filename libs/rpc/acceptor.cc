#include "libs/rpc/acceptor.h"

#include <fcntl.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <list>
#include <system_error>
#include <thread>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ip/v6_only.hpp>

#include "libs/base/event_loop.h"
#include "libs/base/log.h"
#include "libs/base/open_files.h"

namespace pinnace {
namespace {

namespace ip = boost::asio::ip;
using ip::tcp;
using SocketError = boost::system::error_code;

constexpr absl::Duration kPauseForRoom = absl::Milliseconds(1);
constexpr absl::Duration kPauseAfterFailure = absl::Milliseconds(20);
constexpr absl::Duration kWarningPeriod = absl::Minutes(1);

// Returns the inode of the socket that `descriptor` names, or 0 if it names no open socket.
ino_t InodeOfSocket(int descriptor) {
  struct stat file = {};
  return fstat(descriptor, &file) == 0 && S_ISSOCK(file.st_mode) ? file.st_ino : 0;
}

// A socket that has been handed to gRPC. Once gRPC has closed it, its descriptor may name another
// file, so it is recognised by its inode.
class AcceptedSocket final : public PeerSocket {
 public:
  explicit AcceptedSocket(int descriptor)
      : descriptor_(descriptor), inode_(InodeOfSocket(descriptor)) {}

  bool IsOpen() const override { return InodeOfSocket(descriptor_) == inode_; }
  void Disconnect() override {
    if (IsOpen()) shutdown(descriptor_, SHUT_RDWR);
  }

 private:
  const int descriptor_;
  const ino_t inode_;
};

// Returns the HOST:PORT of `peer` as gRPC names it: an IPv4 peer has its IPv4 address, even if it
// reached an IPv6 socket.
std::string NameOfPeer(const tcp::endpoint& peer) {
  ip::address host = peer.address();
  if (host.is_v6() && host.to_v6().is_v4_mapped()) {
    host = ip::make_address_v4(ip::v4_mapped, host.to_v6());
  }
  return TcpAddress{host.to_string(), peer.port()}.ToString();
}

}  // namespace

class GrpcAcceptor::Loop {
 public:
  Loop(ConnectionTable& connections, Metrics& metrics, OnAccept on_accept)
      : connections_(connections),
        on_accept_(std::move(on_accept)),
        count_limit_hit_(metrics.NewCounter(
            {"grpc_connection_limit_hits_total",
             "Times that a new gRPC connection found the limit reached, or no open file left."})) {}

  ~Loop() { loop_.Stop(); }

  absl::StatusOr<int> Start(const TcpAddress& address) {
    SocketError error;
    auto port = static_cast<uint16_t>(address.port);
    const tcp::resolver::results_type found =
        tcp::resolver(loop_.io())
            .resolve(address.host, absl::StrCat(port), tcp::resolver::numeric_service, error);
    for (const auto& entry : found) {
      const ip::address host = entry.endpoint().address();
      error = host.is_unspecified() ? ListenEverywhere(port) : Listen({host, port});
      if (error == boost::asio::error::address_in_use) break;
      if (!error) port = ports_.back().socket.local_endpoint(error).port();
    }
    if (ports_.empty() || error == boost::asio::error::address_in_use) {
      return absl::UnavailableError(absl::StrCat(
          "cannot listen on ", address.ToString(),
          ": the port is in use, or the address is not available (", error.message(), ")"));
    }
    for (Port& listening : ports_) AwaitCaller(listening);
    thread_ = std::jthread([this] { loop_.Run(); });
    return port;
  }

 private:
  struct Port {
    tcp::acceptor socket;
    Timer pause;
  };

  SocketError ListenEverywhere(uint16_t port) {
    const SocketError dual_stack_error = Listen({tcp::v6(), port});
    if (!dual_stack_error) return {};
    return Listen({tcp::v4(), port});
  }

  SocketError Listen(const tcp::endpoint& endpoint) {
    SocketError error;
    tcp::acceptor socket(loop_.io());
    socket.open(endpoint.protocol(), error);
    if (!error && endpoint.address().is_v6()) socket.set_option(ip::v6_only(false), error);
    if (!error) socket.set_option(tcp::acceptor::reuse_address(true), error);
    if (!error) socket.non_blocking(true, error);
    if (!error) socket.bind(endpoint, error);
    if (!error) socket.listen(tcp::acceptor::max_listen_connections, error);
    if (error) return error;
    fcntl(socket.native_handle(), F_SETFD, FD_CLOEXEC);
    ports_.push_back({std::move(socket)});
    return error;
  }

  void AwaitCaller(Port& port) {
    port.socket.async_wait(tcp::acceptor::wait_read,
                           [this, &port](SocketError) { AcceptOne(port); });
  }

  void AwaitCallerAfter(absl::Duration pause, Port& port) {
    port.pause = loop_.RunAfter(pause, [this, &port] { AwaitCaller(port); });
  }

  void AcceptOne(Port& port) {
    const size_t limit = ConnectionsPerListener();
    const ConnectionTable::Room room = connections_.MakeRoom(limit);
    if (room != ConnectionTable::Room::kFree) {
      ReportLimitHit(absl::StrCat("gRPC has reached its limit of ", limit,
                                  " connections, so idle ones are closed"));
    }
    if (room == ConnectionTable::Room::kSoon) {
      AwaitCallerAfter(kPauseForRoom, port);
      return;
    }

    // Asio's own accept would register the socket with this loop, and leave it open across an exec.
    tcp::endpoint peer;
    auto peer_size = static_cast<socklen_t>(peer.capacity());
    const int descriptor =
        accept4(port.socket.native_handle(), peer.data(), &peer_size, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (descriptor < 0) {
      OnAcceptFailure(port, errno);
      return;
    }
    if (room == ConnectionTable::Room::kNone) {
      close(descriptor);
    } else {
      const int on = 1;
      setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
      connections_.Add(descriptor, NameOfPeer(peer), std::make_unique<AcceptedSocket>(descriptor));
      on_accept_(descriptor);
    }
    AwaitCaller(port);
  }

  void OnAcceptFailure(Port& port, int error) {
    if (error == EAGAIN || error == EINTR || error == ECONNABORTED) {
      AwaitCaller(port);
      return;
    }
    ReportLimitHit("cannot accept a gRPC connection: " + std::generic_category().message(error));
    AwaitCallerAfter(kPauseAfterFailure, port);
  }

  void ReportLimitHit(const std::string& problem) {
    count_limit_hit_();
    if (loop_.Now() < next_warning_) return;
    next_warning_ = loop_.Now() + kWarningPeriod;
    Log(LogLevel::kWarning, problem, "; the limit on open files (`ulimit -n`) may be too low");
  }

  ConnectionTable& connections_;
  const OnAccept on_accept_;
  const Metrics::Counter count_limit_hit_;
  EventLoop loop_;
  std::list<Port> ports_;
  absl::Time next_warning_ = absl::InfinitePast();  // No warning is logged before this time.
  std::jthread thread_;  // Declared last, so that it is joined before the others are destroyed.
};

GrpcAcceptor::GrpcAcceptor(ConnectionTable& connections, Metrics& metrics, OnAccept on_accept)
    : loop_(std::make_unique<Loop>(connections, metrics, std::move(on_accept))) {}

GrpcAcceptor::~GrpcAcceptor() = default;

absl::StatusOr<int> GrpcAcceptor::Start(const TcpAddress& address) {
  RaiseOpenFileLimit();
  return loop_->Start(address);
}

std::string GrpcAcceptor::PeerName(absl::string_view grpc_peer) {
  const absl::string_view after_scheme = grpc_peer.substr(grpc_peer.find(':') + 1);
  return absl::StrReplaceAll(after_scheme, {{"%5B", "["}, {"%5D", "]"}, {"%25", "%"}});
}

}  // namespace pinnace
