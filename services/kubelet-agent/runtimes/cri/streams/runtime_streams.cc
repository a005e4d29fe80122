#include "services/kubelet-agent/runtimes/cri/streams/runtime_streams.h"

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <boost/url/parse.hpp>

#include "libs/spdy/kubernetes.h"

namespace pinnace::kubelet_agent {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using boost::system::error_code;
using spdy::Frame;

constexpr absl::Duration kUpgradeTimeout = absl::Seconds(30);
// The runtime hangs up on a connection that has been silent for some hours.
constexpr absl::Duration kPingPeriod = absl::Minutes(1);

absl::Status StreamsError(absl::string_view why) {
  return absl::UnavailableError(absl::StrCat("the stream to the container runtime failed: ", why));
}

}  // namespace

// The connection is shared with its pending operations, which do nothing more once it is closed.
class RuntimeStreams::Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(EventLoop& loop, Options options, OnOpen on_open)
      : loop_(loop),
        options_(std::move(options)),
        on_open_(std::move(on_open)),
        socket_(loop.io()) {}

  void Connect() {
    const auto url = boost::urls::parse_uri(options_.url);
    error_code error;
    const asio::ip::address host = asio::ip::make_address(url ? url->host_address() : "", error);
    if (error || url->scheme_id() != boost::urls::scheme::http) {
      timer_ = loop_.RunAfter(absl::ZeroDuration(),
                              [this] { Fail("its URL is not of the form http://IP:PORT/PATH"); });
      return;
    }
    constexpr unsigned kHttp11 = 11;
    request_ = {http::verb::post, std::string(url->encoded_target()), kHttp11};
    request_.set(http::field::host, std::string(url->encoded_host_and_port()));
    request_.set(http::field::connection, "Upgrade");
    request_.set(http::field::upgrade, spdy::kUpgradeToken);
    request_.set(spdy::kProtocolHeader, options_.protocol);
    request_.prepare_payload();
    timer_ = loop_.RunAfter(kUpgradeTimeout, [this] { Fail("it does not answer"); });
    socket_.async_connect({host, url->port_number()}, Step(&Connection::SendRequest));
  }

  void Close() {
    closed_ = true;
    timer_.Cancel();
    error_code ignored;
    // A child process may have inherited the socket, and would keep it open.
    socket_.shutdown(asio::socket_base::shutdown_both, ignored);
    socket_.close(ignored);
  }

  void Read(OnRead on_read) {
    on_read_ = std::move(on_read);
    loop_.Post([self = shared_from_this()] { self->Deliver(); });
  }

  void SendData(absl::string_view stream, std::string data, bool last, Task on_written) {
    const auto index = absl::c_find(options_.streams, stream) - options_.streams.begin();
    Send({.stream = StreamId(index), .last = last, .data = std::move(data)}, std::move(on_written));
  }

 private:
  struct Outgoing {
    std::string bytes;
    Task on_written;
  };

  // The streams that a client opens have odd ids.
  static uint32_t StreamId(size_t index) { return 2 * index + 1; }

  // The handler for one operation of the handshake.
  struct StepHandler {
    void operator()(const error_code& error, size_t = 0) const {
      if (self->closed_) return;
      if (error) {
        self->Fail(error.message());
        return;
      }
      (*self.*next)();
    }

    std::shared_ptr<Connection> self;
    void (Connection::*next)();
  };

  StepHandler Step(void (Connection::*next)()) { return {shared_from_this(), next}; }

  void Fail(absl::string_view why) {
    Close();
    ReportOpen(StreamsError(why));
  }

  void ReportOpen(absl::Status status) {
    OnOpen on_open = std::exchange(on_open_, nullptr);
    on_open(std::move(status));
  }

  void ReportRead(absl::StatusOr<Piece> piece) {
    OnRead on_read = std::exchange(on_read_, nullptr);
    on_read(std::move(piece));
  }

  void SendRequest() {
    error_code ignored;
    socket_.set_option(asio::ip::tcp::no_delay(true), ignored);
    http::async_write(socket_, request_, Step(&Connection::ReadResponse));
  }

  void ReadResponse() {
    http::async_read(socket_, after_response_, response_, Step(&Connection::OpenStreams));
  }

  // The runtime takes a stream's frames in order, so data need not wait for it to be accepted.
  void OpenStreams() {
    if (response_.result() != http::status::switching_protocols) {
      Fail(absl::StrCat("HTTP ", response_.result_int(), ": ",
                        absl::StripAsciiWhitespace(response_.body())));
      return;
    }
    decoder_.Feed(
        {static_cast<const char*>(after_response_.data().data()), after_response_.size()});
    for (size_t i = 0; i < options_.streams.size(); ++i) {
      Frame open{.type = Frame::Type::kOpen, .stream = StreamId(i), .headers = options_.headers};
      open.headers.emplace_back(spdy::kStreamTypeHeader, options_.streams[i]);
      Send(open);
    }
    KeepAlive();
    ReportOpen(absl::OkStatus());
  }

  void KeepAlive() {
    timer_ = loop_.RunAfter(kPingPeriod, [this] {
      if (outbox_.empty()) Send({.type = Frame::Type::kPing, .stream = 1});
      KeepAlive();
    });
  }

  // Answers the pending Read() with the next data, and reads the socket if there is none yet.
  void Deliver() {
    while (!closed_) {
      absl::StatusOr<std::optional<Frame>> next = decoder_.Next();
      if (!next.ok()) {
        ReportRead(StreamsError(next.status().message()));
        return;
      }
      if (!next->has_value()) {
        Receive();
        return;
      }
      Frame& frame = **next;
      const bool ours = frame.stream % 2 == 1;
      if (frame.type == Frame::Type::kPing && !ours) Send(frame);
      const bool reset = frame.type == Frame::Type::kReset;
      if (!ours || (frame.type != Frame::Type::kData && !reset)) continue;
      const size_t index = frame.stream / 2;
      if (index >= options_.streams.size()) continue;
      ReportRead(Piece{options_.streams[index], std::move(frame.data), frame.last || reset});
      return;
    }
  }

  void Receive() {
    socket_.async_read_some(asio::buffer(received_),
                            [this, self = shared_from_this()](error_code error, size_t size) {
                              if (closed_) return;
                              if (error) {
                                ReportRead(StreamsError(error.message()));
                                return;
                              }
                              decoder_.Feed({received_.data(), size});
                              Deliver();
                            });
  }

  void Send(const Frame& frame, Task on_written = nullptr) {
    outbox_.push_back({encoder_.Encode(frame), std::move(on_written)});
    if (outbox_.size() == 1) SendFirst();
  }

  // A failure only stops the writing. What the runtime said before it hung up is still to be read.
  void SendFirst() {
    asio::async_write(socket_, asio::buffer(outbox_.front().bytes),
                      [this, self = shared_from_this()](error_code error, size_t) {
                        if (closed_ || error) return;
                        Task on_written = std::move(outbox_.front().on_written);
                        outbox_.pop_front();
                        if (!outbox_.empty()) SendFirst();
                        if (on_written) on_written();
                      });
  }

  EventLoop& loop_;
  const Options options_;
  OnOpen on_open_;
  OnRead on_read_;
  asio::ip::tcp::socket socket_;
  bool closed_ = false;
  Timer timer_;

  http::request<http::empty_body> request_;
  http::response<http::string_body> response_;
  boost::beast::flat_buffer after_response_;

  spdy::Encoder encoder_;
  spdy::Decoder decoder_;
  std::deque<Outgoing> outbox_;  // The first is being written.
  std::array<char, 64 << 10> received_{};
};

RuntimeStreams::RuntimeStreams(EventLoop& loop, Options options, OnOpen on_open)
    : connection_(std::make_shared<Connection>(loop, std::move(options), std::move(on_open))) {
  connection_->Connect();
}

RuntimeStreams::~RuntimeStreams() { connection_->Close(); }

void RuntimeStreams::Read(OnRead on_read) { connection_->Read(std::move(on_read)); }

void RuntimeStreams::Write(absl::string_view stream, std::string data, Task on_written) {
  connection_->SendData(stream, std::move(data), /*last=*/false, std::move(on_written));
}

void RuntimeStreams::EndWriting(absl::string_view stream) {
  connection_->SendData(stream, "", /*last=*/true, nullptr);
}

}  // namespace pinnace::kubelet_agent
