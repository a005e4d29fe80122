#include "services/api-server/switchboard/switchboard.h"

#include <array>
#include <optional>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_set.h>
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

constexpr size_t kRelayBytes = 32 << 10;
constexpr absl::Duration kDialTimeout = absl::Seconds(1);
constexpr absl::Duration kAcceptPause = absl::Milliseconds(20);
// The caller's socket, the one to the server, and the server's own if that is this process.
constexpr size_t kFilesPerPatch = 3;
// An api-server that has lost etcd's quorum answers a write within about three seconds.
constexpr absl::Duration kStraySilence = absl::Seconds(5);
// A call that is under way on a new stray gets this long to hear that its server is not active.
constexpr absl::Duration kTimeToBeRefused = absl::Seconds(1);

class Patch;

// A switchboard's open patches. Each is in one of the two sets.
struct Patches {
  absl::flat_hash_set<Patch*> routed;
  absl::flat_hash_set<Patch*> strays;
};

// Two connections, each of which gets what the other sends. It lives while either is being read.
class Patch : public std::enable_shared_from_this<Patch> {
 public:
  Patch(EventLoop& loop, tcp::socket caller, Patches& patches)
      : loop_(loop),
        patches_(patches),
        caller_(std::move(caller)),
        server_(loop.io()),
        resolver_(loop.io()) {
    patches_.routed.insert(this);
  }

  // Connects to `server`, or failing that to `fallback`.
  void Dial(const TcpAddress& server, std::optional<TcpAddress> fallback) {
    server_address_ = server.ToString();
    fallback_ = std::move(fallback);
    deadline_ = loop_.RunAfter(
        kDialTimeout, [this, dial = ++dials_] { OnDialled(dial, asio::error::timed_out); });
    // Names are resolved one at a time, and that of a dead machine can take seconds.
    Error not_numeric;
    if (const auto ip = asio::ip::make_address(server.host, not_numeric); !not_numeric) {
      server_.async_connect({ip, static_cast<uint16_t>(server.port)},
                            [self = shared_from_this(), dial = dials_](Error error) {
                              self->OnDialled(dial, error);
                            });
      return;
    }
    resolver_.async_resolve(server.host, absl::StrCat(server.port),
                            [self = shared_from_this(), dial = dials_](
                                Error error, const tcp::resolver::results_type& found) {
                              self->OnResolved(dial, error, found);
                            });
  }

  void BecomeStray() {
    patches_.routed.erase(this);
    patches_.strays.insert(this);
    protected_until_ = loop_.Now() + kTimeToBeRefused;
    CutIfServerStaysSilent();
  }

  // For a stray, once the api-server at `active` is known to be the active one.
  void RejoinOrCut(const std::string& active) {
    if (server_address_ == active) {
      patches_.strays.erase(this);
      patches_.routed.insert(this);
      silence_.Cancel();
    } else if (loop_.Now() >= protected_until_) {
      Cut();
    }
  }

  void Cut() {
    patches_.routed.erase(this);
    patches_.strays.erase(this);
    ++dials_;
    deadline_.Cancel();
    silence_.Cancel();
    Error ignored;
    std::ignore = caller_.close(ignored);
    std::ignore = server_.close(ignored);
  }

 private:
  using Buffer = std::array<char, kRelayBytes>;

  void OnResolved(int dial, Error error, const tcp::resolver::results_type& found) {
    if (error || dial != dials_) return OnDialled(dial, error);
    const auto still_wanted = [this, dial](Error, const tcp::endpoint&) { return dial == dials_; };
    asio::async_connect(server_, found, still_wanted,
                        [self = shared_from_this(), dial](Error failure, const tcp::endpoint&) {
                          self->OnDialled(dial, failure);
                        });
  }

  void OnDialled(int dial, Error error) {
    if (dial != dials_) return;
    if (!error) return Begin();
    if (!fallback_) return Cut();
    // No byte has been passed on yet, so no call can be made twice.
    std::ignore = server_.close(error);
    BecomeStray();
    Dial(TcpAddress(*fallback_), std::nullopt);
  }

  void CutIfServerStaysSilent() {
    silence_ = loop_.RunAfter(kStraySilence, [this] { Cut(); });
  }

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
      if (&from == &self->server_ && self->patches_.strays.contains(self.get())) {
        self->CutIfServerStaysSilent();
      }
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
  Patches& patches_;
  tcp::socket caller_;
  tcp::socket server_;
  tcp::resolver resolver_;
  std::string server_address_;
  std::optional<TcpAddress> fallback_;
  int dials_ = 0;  // Numbers the dial in progress, so that what an earlier one reports is ignored.
  Timer deadline_;
  Timer silence_;
  absl::Time protected_until_ = absl::InfinitePast();
  Buffer requests_;
  Buffer replies_;
};

}  // namespace

class Switchboard::Exchange {
 public:
  explicit Exchange(EventLoop& loop) : loop_(loop), acceptor_(loop.io()) {}

  absl::StatusOr<int> Start(const std::string& address) {
    RaiseOpenFileLimit();
    SetFilesPerConnection(kFilesPerPatch);
    absl::StatusOr<int> port = Listen(acceptor_, address);
    if (port.ok()) Accept();
    return port;
  }

  void SetOwn(const std::string& address) { own_ = address; }

  void SetRival(const std::string& address) {
    if (std::exchange(rival_, address) != address) {
      for (Patch* patch : std::exchange(patches_.routed, {})) patch->BecomeStray();
    }
    if (!address.empty()) SettleStrays(address);
  }

  void OnOwnActive() { SettleStrays(own_); }

 private:
  void SettleStrays(const std::string& active) {
    const std::vector<Patch*> strays(patches_.strays.begin(), patches_.strays.end());
    for (Patch* patch : strays) patch->RejoinOrCut(active);
  }

  // A front makes room at its limit by closing an idle connection, which ends that patch. So the
  // switchboard lets a few more through than a front takes. The limit also ends the loop between
  // two api-servers that each, for a moment, defer to the other.
  bool HasRoom() const {
    const size_t limit = ConnectionsPerListener();
    return patches_.routed.size() + patches_.strays.size() <= limit + limit / 10;
  }

  void Accept() {
    if (!HasRoom()) return AcceptLater();
    acceptor_.async_accept([this](Error error, tcp::socket caller) {
      if (error) return AcceptLater();
      Connect(std::move(caller));
      Accept();
    });
  }

  void AcceptLater() {
    pause_ = loop_.RunAfter(kAcceptPause, [this] { Accept(); });
  }

  void Connect(tcp::socket caller) {
    const std::optional<TcpAddress> own = TcpAddress::Parse(own_);
    const std::optional<TcpAddress> rival = TcpAddress::Parse(rival_);
    if (!own && !rival) return;
    const auto patch = std::make_shared<Patch>(loop_, std::move(caller), patches_);
    if (rival) {
      patch->Dial(*rival, own);
    } else {
      patch->Dial(*own, std::nullopt);
    }
  }

  EventLoop& loop_;
  tcp::acceptor acceptor_;
  std::string own_;
  std::string rival_;
  Patches patches_;
  Timer pause_;
};

Switchboard::Switchboard(EventLoop& loop) : exchange_(std::make_unique<Exchange>(loop)) {}
Switchboard::~Switchboard() = default;

absl::StatusOr<int> Switchboard::Start(const std::string& address) {
  return exchange_->Start(address);
}
void Switchboard::SetOwn(const std::string& address) { exchange_->SetOwn(address); }
void Switchboard::SetRival(const std::string& address) { exchange_->SetRival(address); }
void Switchboard::OnOwnActive() { exchange_->OnOwnActive(); }

}  // namespace pinnace::api_server
