#include "tools/pinnace/containers/background_reader.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <optional>
#include <utility>

namespace pinnace::cli {
namespace {

constexpr size_t kReadBytes = 64 << 10;

// Blocks for the next bytes of `descriptor`, which are empty at its end or after an error. Returns
// nothing as soon as `stop` is readable.
std::optional<std::string> ReadUnlessStopped(int descriptor, int stop) {
  std::array<pollfd, 2> waits = {
      {{.fd = stop, .events = POLLIN}, {.fd = descriptor, .events = POLLIN}}};
  const pollfd& stop_wait = waits[0];
  std::string bytes(kReadBytes, '\0');
  ssize_t count = -1;
  do {
    if (poll(waits.data(), waits.size(), /*timeout=*/-1) < 0) continue;
    if (stop_wait.revents != 0) return std::nullopt;
    count = read(descriptor, bytes.data(), bytes.size());
  } while (count < 0 && (errno == EINTR || errno == EAGAIN));
  bytes.resize(std::max<ssize_t>(count, 0));
  return bytes;
}

}  // namespace

BackgroundReader::BackgroundReader(int descriptor, Executor& executor)
    : descriptor_(descriptor),
      stop_(eventfd(0, EFD_CLOEXEC)),
      executor_(executor),
      thread_([this] { worker_.Run(); }) {}

BackgroundReader::~BackgroundReader() {
  eventfd_write(stop_, 1);
  worker_.Stop();
  thread_.join();
  close(stop_);
}

void BackgroundReader::Read(absl::AnyInvocable<void(std::string)> on_read) {
  worker_.Post([this, on_read = std::move(on_read)]() mutable {
    std::optional<std::string> next = ReadUnlessStopped(descriptor_, stop_);
    if (!next) return;
    executor_.Post([bytes = *std::move(next), on_read = std::move(on_read)]() mutable {
      on_read(std::move(bytes));
    });
  });
}

}  // namespace pinnace::cli
