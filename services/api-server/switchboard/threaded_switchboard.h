#pragma once

#include <string>
#include <thread>
#include <utility>

#include "services/api-server/switchboard/switchboard.h"

namespace pinnace::api_server {

// A Switchboard on a thread of its own. After Start(), any thread may call it.
class ThreadedSwitchboard {
 public:
  ~ThreadedSwitchboard() { loop_.Stop(); }

  absl::StatusOr<int> Start(const std::string& address) {
    absl::StatusOr<int> port = switchboard_.Start(address);
    if (port.ok()) {
      thread_ = std::jthread([this] { loop_.Run(); });
    }
    return port;
  }

  // Each method below posts a call to the Switchboard's method of the same name.
  void SetOwnFront(std::string address) {
    loop_.Post([this, address = std::move(address)] { switchboard_.SetOwnFront(address); });
  }
  void SetActivePeer(std::string address) {
    loop_.Post([this, address = std::move(address)] { switchboard_.SetActivePeer(address); });
  }
  void OnBecameActive() {
    loop_.Post([this] { switchboard_.OnBecameActive(); });
  }

 private:
  EventLoop loop_;
  Switchboard switchboard_{loop_};
  std::jthread thread_;  // Declared last, so that it is joined before the others are destroyed.
};

}  // namespace pinnace::api_server
