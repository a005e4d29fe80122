#include "libs/base/event_loop.h"

#include <csignal>
#include <memory>
#include <optional>
#include <utility>

#include <absl/time/clock.h>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>

namespace pinnace {

namespace asio = boost::asio;

struct EventLoop::Asio {
  asio::io_context context{1};
  asio::executor_work_guard<asio::io_context::executor_type> work = asio::make_work_guard(context);
  std::optional<asio::signal_set> signals;
};

EventLoop::EventLoop() : asio_(std::make_unique<Asio>()) {}
EventLoop::~EventLoop() = default;

asio::io_context& EventLoop::io() { return asio_->context; }

void EventLoop::Run() {
  asio_->context.run();
  asio_->context.restart();
}

void EventLoop::Stop() { asio_->context.stop(); }

void EventLoop::StopOnSignals() {
  asio_->signals.emplace(asio_->context, SIGINT, SIGTERM);
  asio_->signals->async_wait([this](const boost::system::error_code& error, int) {
    if (!error) Stop();
  });
}

void EventLoop::Post(Task task) { asio::post(asio_->context, std::move(task)); }

Timer EventLoop::RunAfter(absl::Duration delay, Task task) {
  struct Pending {
    asio::steady_timer timer;
    Task task;
  };
  auto pending = std::make_shared<Pending>(Pending{
      asio::steady_timer(asio_->context, absl::ToChronoNanoseconds(delay)), std::move(task)});
  // Asio may have queued the handler by the time of a cancellation, so the handle owns the task.
  pending->timer.async_wait([weak = std::weak_ptr(pending)](const boost::system::error_code&) {
    const std::shared_ptr<Pending> due = weak.lock();
    if (due == nullptr) return;
    Task due_task = std::exchange(due->task, nullptr);
    due_task();
  });
  return Timer([pending]() mutable { pending.reset(); });
}

absl::Time EventLoop::Now() const { return absl::Now(); }

}  // namespace pinnace
