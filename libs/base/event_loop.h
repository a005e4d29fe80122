#pragma once

#include <memory>

#include "libs/base/environment.h"

namespace boost::asio {
class io_context;
}  // namespace boost::asio

namespace pinnace {

// The executor of a real process: runs tasks on the thread that calls Run().
//
//   EventLoop loop;
//   Scheduler scheduler(loop.environment(), client);
//   loop.StopOnSignals();
//   loop.Run();
//
// The loop must outlive its timers, and any thread that posts to it.
class EventLoop final : public Executor, public Clock {
 public:
  EventLoop();
  ~EventLoop() override;

  Environment environment() { return {*this, *this, random_, *metrics_}; }
  void ReportTo(Metrics& metrics) { metrics_ = &metrics; }
  // Returns the context for sockets whose handlers are to run on this loop.
  boost::asio::io_context& io();

  // Runs tasks until Stop(). It may be called again afterwards.
  void Run();
  // Makes Run() return. Any thread may call this.
  void Stop();
  // Makes SIGINT and SIGTERM call Stop().
  void StopOnSignals();

  void Post(Task task) override;
  Timer RunAfter(absl::Duration delay, Task task) override;
  absl::Time Now() const override;

 private:
  struct Asio;
  std::unique_ptr<Asio> asio_;
  Random random_ = Random::Unpredictable();
  Metrics* metrics_ = &Metrics::Dropped();
};

}  // namespace pinnace
