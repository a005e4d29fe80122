#include "services/kubelet-agent/runtimes/cri/probes/dialer.h"

#include <array>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>
#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>

namespace pinnace {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using Error = boost::system::error_code;
using Socket = asio::basic_stream_socket<tcp, asio::io_context::executor_type>;

constexpr size_t kMaxBodyBytes = 10 << 10;
constexpr size_t kMaxHeaderBytes = 60 << 10;  // Beast throws for a field of 64 KiB.

// One connection. Its pending operation keeps it alive.
class Dial : public std::enable_shared_from_this<Dial> {
 public:
  // With no TLS context, it only connects.
  Dial(asio::io_context& io, asio::ssl::context* context, HttpGetRequest request,
       Reply<HttpGetResponse> reply)
      : context_(context),
        request_(std::move(request)),
        reply_(std::move(reply)),
        resolver_(io),
        socket_(io.get_executor()) {}

  Handle Start() {
    const HostAndPort& server = request_.server;
    Error not_an_address;
    const asio::ip::address address = asio::ip::make_address(server.host, not_an_address);
    // Lookups share one thread, so an address must not queue behind a slow name.
    if (!not_an_address) {
      Connect({tcp::endpoint(address, server.port)});
    } else {
      by_name_ = true;
      resolver_.async_resolve(
          server.host, absl::StrCat(server.port),
          [self = shared_from_this()](Error error, const tcp::resolver::results_type& found) {
            if (self->Survives(error, "lookup")) self->Connect({found.begin(), found.end()});
          });
    }
    return Handle([self = shared_from_this()] { self->Close(); });
  }

 private:
  using Completion = std::function<void(Error, size_t)>;

  void Connect(const std::vector<tcp::endpoint>& endpoints) {
    asio::async_connect(socket_, endpoints,
                        [self = shared_from_this()](Error error, const tcp::endpoint&) {
                          if (self->Survives(error, "dial tcp")) self->OnConnected();
                        });
  }

  void OnConnected() {
    if (context_ == nullptr) return Finish(HttpGetResponse());
    if (!request_.tls) return Send();
    tls_.emplace(socket_, *context_);
    if (by_name_) SSL_set_tlsext_host_name(tls_->native_handle(), request_.server.host.c_str());
    tls_->async_handshake(asio::ssl::stream_base::client, [self = shared_from_this()](Error error) {
      if (self->Survives(error, "TLS handshake with")) self->Send();
    });
  }

  void Send() {
    text_ = request_.Serialize();
    Completion done = [self = shared_from_this()](Error error, size_t) {
      if (self->Survives(error, "write to")) self->Receive();
    };
    if (tls_) return asio::async_write(*tls_, asio::buffer(text_), std::move(done));
    asio::async_write(socket_, asio::buffer(text_), std::move(done));
  }

  void Receive() {
    parser_.emplace();
    parser_->header_limit(kMaxHeaderBytes);
    parser_->body_limit(std::numeric_limits<uint64_t>::max());
    parser_->get().body().data = body_.data();
    parser_->get().body().size = body_.size();
    Completion done = [self = shared_from_this()](Error error, size_t) { self->OnReceived(error); };
    if (tls_) return http::async_read(*tls_, buffer_, *parser_, std::move(done));
    http::async_read(socket_, buffer_, *parser_, std::move(done));
  }

  void OnReceived(Error error) {
    const bool body_is_full = parser_->get().body().size == 0;
    // Many servers end such a body without TLS's farewell.
    const bool ended_by_closing = error == asio::ssl::error::stream_truncated &&
                                  parser_->is_header_done() && parser_->need_eof();
    if (!Survives(body_is_full || ended_by_closing ? Error() : error, "read from")) return;
    const int status = static_cast<int>(parser_->get().result_int());
    if (status / 100 == 1 && status != 101) return Receive();  // The real response follows.
    Finish(HttpGetResponse{status, std::string(parser_->get()[http::field::location])});
  }

  // Whether to go on. If not, the caller has been told, or no longer cares.
  bool Survives(Error error, absl::string_view doing) {
    if (reply_ != nullptr && error) {
      Finish(absl::UnknownError(
          absl::StrCat(doing, " ", request_.server.ToString(), ": ", error.message())));
    }
    return reply_ != nullptr;
  }

  void Finish(absl::StatusOr<HttpGetResponse> result) {
    Reply<HttpGetResponse> reply = std::exchange(reply_, nullptr);
    Close();
    reply(std::move(result));
  }

  void Close() {
    reply_ = nullptr;
    resolver_.cancel();
    Error ignored;
    socket_.close(ignored);
  }

  asio::ssl::context* const context_;
  const HttpGetRequest request_;
  Reply<HttpGetResponse> reply_;
  tcp::resolver resolver_;
  bool by_name_ = false;
  Socket socket_;
  std::optional<asio::ssl::stream<Socket&>> tls_;
  std::string text_;
  boost::beast::flat_buffer buffer_{kMaxHeaderBytes};
  std::optional<http::response_parser<http::buffer_body>> parser_;
  std::array<char, kMaxBodyBytes> body_;
};

}  // namespace

struct Dialer::Parts {
  asio::io_context& io;
  asio::ssl::context tls{asio::ssl::context::tls_client};
};

Dialer::Dialer(EventLoop& loop) : parts_(std::make_unique<Parts>(Parts{loop.io()})) {
  parts_->tls.set_verify_mode(asio::ssl::verify_none);
}

Dialer::~Dialer() = default;

Handle Dialer::Connect(HostAndPort server, absl::AnyInvocable<void(absl::Status)> on_done) {
  auto reply = [on_done = std::move(on_done)](absl::StatusOr<HttpGetResponse> result) mutable {
    on_done(result.status());
  };
  return std::make_shared<Dial>(parts_->io, nullptr, HttpGetRequest{.server = std::move(server)},
                                std::move(reply))
      ->Start();
}

Handle Dialer::Get(HttpGetRequest request, Reply<HttpGetResponse> reply) {
  return std::make_shared<Dial>(parts_->io, &parts_->tls, std::move(request), std::move(reply))
      ->Start();
}

}  // namespace pinnace
