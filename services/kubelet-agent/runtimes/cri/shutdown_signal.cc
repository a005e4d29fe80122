#include "services/kubelet-agent/runtimes/cri/shutdown_signal.h"

#include <csignal>
#include <memory>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>

namespace pinnace::kubelet_agent {

Handle OnShutdownSignal(EventLoop& loop, Task task) {
  auto signals = std::make_unique<boost::asio::signal_set>(loop.io(), SIGUSR1);
  signals->async_wait(
      [task = std::move(task)](const boost::system::error_code& error, int) mutable {
        if (!error) task();
      });
  return Handle([signals = std::move(signals)] {});
}

}  // namespace pinnace::kubelet_agent
