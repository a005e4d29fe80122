#include "libs/base/process_probe.h"

#include <unistd.h>

#include <array>
#include <string>
#include <utility>

#include <absl/strings/str_cat.h>
#include <boost/asio/io_context.hpp>
#include <boost/asio/local/datagram_protocol.hpp>

#include "libs/base/log.h"

namespace pinnace {
namespace {

using Datagrams = boost::asio::local::datagram_protocol;
using ProbeError = boost::system::error_code;

constexpr char kProbeQuestion[] = "serving?";
constexpr char kServingAnswer[] = "ok";

// A name that begins with a zero byte is abstract: it is not a file, and disappears when its
// process ends.
Datagrams::endpoint ProbeEndpointOf(pid_t pid) {
  return {absl::StrCat(std::string(1, '\0'), "pinnace/probe/", pid)};
}

}  // namespace

class ProbeResponder::Socket {
 public:
  Socket(EventLoop& loop, std::function<absl::Status()> check)
      : check_(std::move(check)), socket_(loop.io()) {
    ProbeError error;
    socket_.open(Datagrams(), error);
    if (!error) socket_.non_blocking(true, error);
    if (!error) socket_.bind(ProbeEndpointOf(getpid()), error);
    if (error) {
      Log(LogLevel::kWarning, "cannot answer `pinnace status`: ", error.message());
      return;
    }
    AwaitQuestion();
  }

 private:
  void AwaitQuestion() {
    socket_.async_receive_from(boost::asio::buffer(question_), asker_,
                               [this](ProbeError error, size_t) {
                                 if (error) return;
                                 Answer();
                                 AwaitQuestion();
                               });
  }

  void Answer() {
    const absl::Status health = check_();
    const std::string answer = health.ok() ? kServingAnswer : std::string(health.message());
    ProbeError asker_has_left;
    socket_.send_to(boost::asio::buffer(answer), asker_, 0, asker_has_left);
  }

  const std::function<absl::Status()> check_;
  Datagrams::socket socket_;
  Datagrams::endpoint asker_;
  std::array<char, sizeof kProbeQuestion> question_{};
};

ProbeResponder::ProbeResponder(EventLoop& loop, std::function<absl::Status()> check)
    : socket_(std::make_unique<Socket>(loop, std::move(check))) {}

ProbeResponder::~ProbeResponder() = default;

absl::Status ProbeProcess(pid_t pid, absl::Duration timeout) {
  boost::asio::io_context io;
  Datagrams::socket socket(io);
  ProbeError error;
  socket.open(Datagrams(), error);
  // Given no name, the kernel picks one, to which the answer is sent.
  if (!error) socket.bind(Datagrams::endpoint(), error);
  if (!error) socket.connect(ProbeEndpointOf(pid), error);
  if (error) return absl::NotFoundError(error.message());

  absl::Status health = absl::DeadlineExceededError(
      absl::StrCat("it has not answered for ", absl::FormatDuration(timeout)));
  std::array<char, 2048> buffer{};
  socket.async_send(boost::asio::buffer(kProbeQuestion), [](ProbeError, size_t) {});
  socket.async_receive(boost::asio::buffer(buffer), [&](ProbeError failure, size_t size) {
    if (failure) return;
    const absl::string_view answer(buffer.data(), size);
    health = answer == kServingAnswer ? absl::OkStatus() : absl::UnavailableError(answer);
  });
  io.run_for(absl::ToChronoNanoseconds(timeout));
  return health;
}

}  // namespace pinnace
