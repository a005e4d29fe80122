#pragma once

#include <string>
#include <thread>

#include "services/api-server/switchboard/switchboard.h"

namespace pinnace::api_server {

// A Switchboard on a thread of its own. After Start(), any thread may call it.
class FrontDoor {
 public:
  ~FrontDoor() { loop_.Stop(); }

  absl::StatusOr<int> Start(const std::string& address) {
    absl::StatusOr<int> port = switchboard_.Start(address);
    if (port.ok()) {
      thread_ = std::jthread([this] { loop_.Run(); });
    }
    return port;
  }

  // Each is as the Switchboard's method of that name.
  void SetOwn(std::string address) {
    loop_.Post([this, address = std::move(address)] { switchboard_.SetOwn(address); });
  }
  void SetRival(std::string address) {
    loop_.Post([this, address = std::move(address)] { switchboard_.SetRival(address); });
  }
  void OnOwnActive() {
    loop_.Post([this] { switchboard_.OnOwnActive(); });
  }

 private:
  EventLoop loop_;
  Switchboard switchboard_{loop_};
  std::jthread thread_;  // Last, so that it ends first.
};

}  // namespace pinnace::api_server
