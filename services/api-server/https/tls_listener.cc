#include "services/api-server/https/tls_listener.h"

#include <netinet/tcp.h>

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl.hpp>

#include "libs/base/log.h"
#include "services/api-server/https/listen.h"

namespace pinnace::api_server {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using Error = boost::system::error_code;
using Socket = asio::basic_stream_socket<tcp, asio::io_context::executor_type>;

constexpr char kTlsHandshakeRecord = 0x16;
constexpr size_t kTlsRecordBytes = 16 << 10;
constexpr absl::Duration kAcceptPause = absl::Milliseconds(20);

Peer PeerOf(const SSL* tls) {
  const X509* certificate = SSL_get0_peer_certificate(tls);
  if (certificate == nullptr) return {Peer::Kind::kNoCertificate};
  if (SSL_get_verify_result(tls) != X509_V_OK) return {Peer::Kind::kForeignCertificate};
  const std::unique_ptr<BIO, decltype(&BIO_free)> pem(BIO_new(BIO_s_mem()), BIO_free);
  PEM_write_bio_X509(pem.get(), certificate);
  char* data = nullptr;
  const size_t size = BIO_get_mem_data(pem.get(), &data);
  return {Peer::Kind::kTrustedCertificate, {data, size}};
}

// Turns off Nagle's algorithm, and turns on keep-alive probes that find a vanished peer within a
// minute.
void SetSocketOptions(Socket& socket) {
  const auto set = [&](int level, int option, int value) {
    setsockopt(socket.native_handle(), level, option, &value, sizeof value);
  };
  set(IPPROTO_TCP, TCP_NODELAY, 1);
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPIDLE, 30);
  set(IPPROTO_TCP, TCP_KEEPINTVL, 10);
  set(IPPROTO_TCP, TCP_KEEPCNT, 3);
}

class TlsStream final : public Stream {
 public:
  TlsStream(Socket socket, asio::ssl::context& context)
      : socket_(std::move(socket)), context_(context) {}

  // TLS takes about 100 KiB, so it is set up only for a peer that has begun to speak it.
  void Handshake(absl::AnyInvocable<void(Peer)> on_done) override {
    auto on_peeked = [this, on_done = std::move(on_done)](Error error, size_t) mutable {
      if (error) {
        on_done({});
        return;
      }
      buffer_.resize(kTlsRecordBytes);
      if (first_byte_ != kTlsHandshakeRecord) {
        on_done({Peer::Kind::kPlainText});
        return;
      }
      tls_.emplace(socket_, context_);
      tls_->async_handshake(asio::ssl::stream_base::server,
                            [this, on_done = std::move(on_done)](Error failure) mutable {
                              on_done(failure ? Peer() : PeerOf(tls_->native_handle()));
                            });
    };
    socket_.async_receive(asio::buffer(&first_byte_, 1), Socket::message_peek,
                          Completion(std::move(on_peeked)));
  }

  void Read(absl::AnyInvocable<void(absl::string_view)> on_read) override {
    Completion done = [this, on_read = std::move(on_read)](Error error, size_t size) mutable {
      on_read({buffer_.data(), error ? 0 : size});
    };
    const asio::mutable_buffer space(buffer_.data(), buffer_.size());
    if (tls_) {
      tls_->async_read_some(space, std::move(done));
    } else {
      socket_.async_read_some(space, std::move(done));
    }
  }

  void Write(absl::string_view bytes, absl::AnyInvocable<void(size_t)> on_written) override {
    Completion done = [on_written = std::move(on_written)](Error error, size_t size) mutable {
      on_written(error ? 0 : size);
    };
    const asio::const_buffer data(bytes.data(), bytes.size());
    if (tls_) {
      tls_->async_write_some(data, std::move(done));
    } else {
      socket_.async_write_some(data, std::move(done));
    }
  }

  void EndWriting() override {
    Error ignored;
    socket_.shutdown(Socket::shutdown_send, ignored);
  }

  void Close() override {
    Error ignored;
    socket_.close(ignored);
  }

 private:
  using Completion = absl::AnyInvocable<void(Error, size_t)>;

  Socket socket_;
  asio::ssl::context& context_;
  std::optional<asio::ssl::stream<Socket&>> tls_;  // Absent for a peer that speaks plain text.
  char first_byte_ = 0;
  std::vector<char> buffer_;
};

Error ConfigureTls(asio::ssl::context& context, const Credentials& credentials) {
  Error error;
  context.use_certificate(asio::buffer(credentials.own.certificate), context.pem, error);
  if (!error) context.use_private_key(asio::buffer(credentials.own.key), context.pem, error);
  if (!error) context.add_certificate_authority(asio::buffer(credentials.ca), error);
  if (error) return error;

  SSL_CTX* tls = context.native_handle();
  SSL_CTX_set_min_proto_version(tls, TLS1_2_VERSION);
  SSL_CTX_set_mode(tls, SSL_MODE_NO_AUTO_CHAIN);
  // Without resumption, each connection's certificate is checked afresh.
  SSL_CTX_set_session_cache_mode(tls, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_options(tls, SSL_OP_NO_TICKET);
  SSL_CTX_set_num_tickets(tls, 0);
  // A foreign certificate passes the handshake, so that HTTP can say what is wrong with it.
  SSL_CTX_set_verify(tls, SSL_VERIFY_PEER, [](int, X509_STORE_CTX*) { return 1; });
  // Naming the CA keeps a browser from offering its user's other certificates.
  const auto* trusted = X509_STORE_get0_objects(SSL_CTX_get_cert_store(tls));
  SSL_CTX_add_client_CA(tls, X509_OBJECT_get0_X509(sk_X509_OBJECT_value(trusted, 0)));
  return error;
}

}  // namespace

class TlsListener::Acceptor {
 public:
  Acceptor(EventLoop& loop, Callbacks callbacks)
      : loop_(loop), callbacks_(std::move(callbacks)), socket_(loop.io()) {}

  absl::StatusOr<int> Start(const std::string& address, const Credentials& credentials) {
    if (const Error error = ConfigureTls(context_, credentials)) {
      return absl::InvalidArgumentError("cannot use the credentials for TLS: " + error.message());
    }
    absl::StatusOr<int> port = Listen(socket_, address);
    if (port.ok()) Accept();
    return port;
  }

 private:
  void Accept() {
    socket_.async_accept([this](Error error, Socket accepted) {
      if (error) {
        OnAcceptFailed(error);
        return;
      }
      failing_ = false;
      SetSocketOptions(accepted);
      callbacks_.on_accept(std::make_unique<TlsStream>(std::move(accepted), context_));
      Accept();
    });
  }

  void OnAcceptFailed(Error error) {
    if (!failing_) Log(LogLevel::kWarning, "cannot accept an HTTPS connection: ", error.message());
    failing_ = true;
    callbacks_.on_exhausted();
    pause_ = loop_.RunAfter(kAcceptPause, [this] { Accept(); });
  }

  EventLoop& loop_;
  Callbacks callbacks_;
  asio::ssl::context context_{asio::ssl::context::tls_server};
  asio::basic_socket_acceptor<tcp, asio::io_context::executor_type> socket_;
  bool failing_ = false;  // Whether the last accept failed. A run of failures is logged once.
  Timer pause_;
};

TlsListener::TlsListener(EventLoop& loop, Callbacks callbacks)
    : acceptor_(std::make_unique<Acceptor>(loop, std::move(callbacks))) {}

TlsListener::~TlsListener() = default;

absl::StatusOr<int> TlsListener::Start(const std::string& address, const Credentials& credentials) {
  return acceptor_->Start(address, credentials);
}

}  // namespace pinnace::api_server
