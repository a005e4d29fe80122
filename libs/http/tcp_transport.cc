#include "libs/http/tcp_transport.h"

#include <array>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/write.hpp>

namespace pinnace::http {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using Error = boost::system::error_code;
using Endpoints = std::vector<tcp::endpoint>;

// Returns the addresses of a host. It blocks until the name servers have answered.
absl::StatusOr<Endpoints> LookUp(asio::io_context& io, const TcpAddress& address) {
  Error error;
  const auto found = tcp::resolver(io).resolve(address.host, absl::StrCat(address.port),
                                               tcp::resolver::numeric_service, error);
  if (!error) return Endpoints(found.begin(), found.end());
  const std::string why = error == asio::error::host_not_found ? "no such host" : error.message();
  return absl::UnavailableError(absl::StrCat("dial tcp: lookup ", address.host, ": ", why));
}

// A socket and its buffers. Each operation in progress shares it, as Asio uses the buffers until
// the operation's handler has run.
class Socket : public std::enable_shared_from_this<Socket> {
 public:
  Socket(EventLoop& loop, TcpAddress address)
      : loop_(loop), address_(std::move(address)), socket_(loop.io()) {}

  void Dial(WorkerPool& resolvers) {
    Error is_name;
    const asio::ip::address ip = asio::ip::make_address(address_.host, is_name);
    if (!is_name) {
      Connect(Endpoints{{ip, static_cast<uint16_t>(address_.port)}});
      return;
    }
    resolvers.Post([&loop = loop_, address = address_, weak = weak_from_this()] {
      loop.Post([weak, endpoints = LookUp(loop.io(), address)] {
        if (const auto self = weak.lock()) self->Connect(endpoints);
      });
    });
  }

  void Read(Transport::OnRead on_read) {
    on_read_ = std::move(on_read);
    if (connected_) ReadSome();
    if (!dial_error_.ok()) ReportDialError();
  }

  void Write(const std::string& bytes) {
    unsent_ += bytes;
    WriteUnsent();
  }

  void Close() {
    closed_ = true;
    on_read_ = nullptr;
    Error ignored;
    socket_.close(ignored);
  }

 private:
  void Connect(const absl::StatusOr<Endpoints>& endpoints) {
    if (closed_) return;
    if (!endpoints.ok()) {
      dial_error_ = endpoints.status();
      ReportDialError();
      return;
    }
    asio::async_connect(socket_, *endpoints,
                        [self = shared_from_this()](Error error, const tcp::endpoint&) {
                          self->OnConnected(error);
                        });
  }

  void OnConnected(Error error) {
    if (closed_) return;
    if (error) {
      dial_error_ = Failure("dial", "connect", error);
      ReportDialError();
      return;
    }
    connected_ = true;
    socket_.set_option(tcp::no_delay(true), error);
    WriteUnsent();
    if (on_read_) ReadSome();
  }

  void ReportDialError() {
    loop_.Post([self = shared_from_this()] { self->Deliver(self->dial_error_); });
  }

  void ReadSome() {
    socket_.async_read_some(asio::buffer(received_),
                            [self = shared_from_this()](Error error, size_t size) {
                              if (error && error != asio::error::eof) {
                                self->Deliver(self->Failure("read", "read", error));
                              } else {
                                self->Deliver(std::string(self->received_.data(), size));
                              }
                            });
  }

  void Deliver(absl::StatusOr<std::string> result) {
    Transport::OnRead on_read = std::exchange(on_read_, nullptr);
    if (on_read) on_read(std::move(result));
  }

  // After a failed write, `sending_` stays as it is, so that nothing more is sent.
  void WriteUnsent() {
    if (!connected_ || closed_ || !sending_.empty() || unsent_.empty()) return;
    sending_ = std::exchange(unsent_, {});
    asio::async_write(socket_, asio::buffer(sending_),
                      [self = shared_from_this()](Error error, size_t) {
                        if (error) return;
                        std::string().swap(self->sending_);
                        self->WriteUnsent();
                      });
  }

  absl::Status Failure(absl::string_view step, absl::string_view call, Error error) const {
    return absl::UnavailableError(absl::StrCat(step, " tcp ", address_.ToString(), ": ", call, ": ",
                                               absl::AsciiStrToLower(error.message())));
  }

  EventLoop& loop_;
  const TcpAddress address_;
  asio::basic_stream_socket<tcp, asio::io_context::executor_type> socket_;
  bool connected_ = false;
  bool closed_ = false;
  absl::Status dial_error_;
  Transport::OnRead on_read_;
  std::array<char, 16 << 10> received_{};
  std::string sending_;  // The bytes of the write in progress.
  std::string unsent_;   // The bytes that wait for it to end.
};

class TcpTransport final : public Transport {
 public:
  explicit TcpTransport(std::shared_ptr<Socket> socket) : socket_(std::move(socket)) {}
  ~TcpTransport() override { socket_->Close(); }

  void Read(OnRead on_read) override { socket_->Read(std::move(on_read)); }
  void Write(std::string bytes) override { socket_->Write(bytes); }

 private:
  const std::shared_ptr<Socket> socket_;
};

}  // namespace

std::unique_ptr<Transport> DialTcp(EventLoop& loop, WorkerPool& resolvers, TcpAddress address) {
  auto socket = std::make_shared<Socket>(loop, std::move(address));
  socket->Dial(resolvers);
  return std::make_unique<TcpTransport>(std::move(socket));
}

}  // namespace pinnace::http
