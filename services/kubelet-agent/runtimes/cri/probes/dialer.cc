#include "services/kubelet-agent/runtimes/cri/probes/dialer.h"

#include <array>
#include <functional>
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

#include "services/kubelet-agent/runtimes/cri/probes/response_body.h"

namespace pinnace::kubelet_agent {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using Error = boost::system::error_code;
using Socket = asio::basic_stream_socket<tcp, asio::io_context::executor_type>;

// One connection. Its pending operation keeps it alive.
class Dial : public std::enable_shared_from_this<Dial> {
 public:
  // With no TLS context the dial only connects. It then has no `on_head`, and tells `on_body` the
  // outcome.
  Dial(asio::io_context& io, asio::ssl::context* context, HttpGetRequest request,
       Reply<ResponseHead> on_head, Dialer::OnDone on_body)
      : context_(context),
        request_(std::move(request)),
        on_head_(std::move(on_head)),
        on_body_(std::move(on_body)),
        resolver_(io),
        socket_(io.get_executor()) {}

  Handle Start() {
    const TcpAddress& server = request_.server;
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
    if (context_ == nullptr) {
      Finish(absl::OkStatus());
      return;
    }
    if (!request_.tls) {
      Send();
      return;
    }
    tls_.emplace(socket_, *context_);
    if (by_name_) SSL_set_tlsext_host_name(tls_->native_handle(), request_.server.host.c_str());
    tls_->async_handshake(asio::ssl::stream_base::client,
                          [self = shared_from_this()](Error error) { self->OnHandshake(error); });
  }

  void OnHandshake(Error error) {
    if (error.category() == asio::error::get_ssl_category() &&
        ERR_GET_REASON(error.value()) == SSL_R_WRONG_VERSION_NUMBER) {
      Finish(absl::FailedPreconditionError("the server does not speak TLS; use the scheme HTTP"));
      return;
    }
    if (Survives(error, "TLS handshake with")) Send();
  }

  void Send() {
    text_ = request_.Serialize();
    Completion done = [self = shared_from_this()](Error error, size_t) {
      if (self->Survives(error, "write to")) self->Receive();
    };
    if (tls_) {
      asio::async_write(*tls_, asio::buffer(text_), std::move(done));
    } else {
      asio::async_write(socket_, asio::buffer(text_), std::move(done));
    }
  }

  void Receive() {
    Completion done = [self = shared_from_this()](Error error, size_t size) {
      self->OnReceived(error, size);
    };
    if (tls_) {
      tls_->async_read_some(asio::buffer(block_), std::move(done));
    } else {
      socket_.async_read_some(asio::buffer(block_), std::move(done));
    }
  }

  void OnReceived(Error error, size_t size) {
    // Many servers close without sending TLS's close_notify.
    const bool ended = error == asio::error::eof || error == asio::ssl::error::stream_truncated;
    if (ended && body_reader_) {
      Finish(body_reader_->AtEnd());
      return;
    }
    if (ended) {
      Finish(absl::UnknownError("the connection was closed before the end of the header"));
      return;
    }
    if (!Survives(error, "read from")) return;

    absl::string_view bytes(block_.data(), size);
    if (!body_reader_) {
      std::optional<absl::StatusOr<ResponseHead>> head = head_reader_.Read(bytes);
      if (!head) {
        Receive();
        return;
      }
      if (!head->ok()) {
        Finish(head->status());
        return;
      }
      body_reader_.emplace(**head);
      Reply<ResponseHead> on_head = std::exchange(on_head_, nullptr);
      on_head(*std::move(head));
      if (closed_) return;
    }
    if (const std::optional<absl::Status> body = body_reader_->Read(bytes)) {
      Finish(*body);
      return;
    }
    Receive();
  }

  // Ends the dial if there is an error, and returns whether it is still open.
  bool Survives(Error error, absl::string_view doing) {
    if (error) {
      Finish(absl::UnknownError(
          absl::StrCat(doing, " ", request_.server.ToString(), ": ", error.message())));
    }
    return !closed_;
  }

  // Closes the connection, and passes `result` to the callback that is due next.
  void Finish(const absl::Status& result) {
    if (closed_) return;
    Reply<ResponseHead> on_head = std::exchange(on_head_, nullptr);
    Dialer::OnDone on_body = std::exchange(on_body_, nullptr);
    Close();
    if (on_head != nullptr) {
      on_head(result);
    } else {
      on_body(result);
    }
  }

  void Close() {
    closed_ = true;
    on_head_ = nullptr;
    on_body_ = nullptr;
    resolver_.cancel();
    Error ignored;
    socket_.close(ignored);
  }

  asio::ssl::context* const context_;
  const HttpGetRequest request_;
  Reply<ResponseHead> on_head_;  // Null once it has run.
  Dialer::OnDone on_body_;
  bool closed_ = false;
  tcp::resolver resolver_;
  bool by_name_ = false;  // Whether the server is given by a name, which TLS is then told.
  Socket socket_;
  std::optional<asio::ssl::stream<Socket&>> tls_;
  std::string text_;  // The request, while it is being written.
  std::array<char, 4096> block_;
  ResponseHeadReader head_reader_;
  std::optional<ResponseBodyReader> body_reader_;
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

Handle Dialer::Connect(TcpAddress server, OnDone on_done) {
  return std::make_shared<Dial>(parts_->io, nullptr, HttpGetRequest{.server = std::move(server)},
                                nullptr, std::move(on_done))
      ->Start();
}

Handle Dialer::Get(HttpGetRequest request, Reply<ResponseHead> on_head, OnDone on_body) {
  return std::make_shared<Dial>(parts_->io, &parts_->tls, std::move(request), std::move(on_head),
                                std::move(on_body))
      ->Start();
}

}  // namespace pinnace::kubelet_agent
