#pragma once

#include <string>
#include <thread>

#include "services/api-server/switchboard/switchboard.h"

namespace pinnace {

// A Switchboard on a thread of its own, that leads to this process's front unless another
// api-server is active. After Start(), any thread may call it.
class FrontDoor {
 public:
  ~FrontDoor() { loop_.Stop(); }

  absl::StatusOr<int> Start(const std::string& address) {
    absl::StatusOr<int> port = switchboard_.Start(address);
    if (port.ok()) thread_ = std::jthread([this] { loop_.Run(); });
    return port;
  }

  void SetOwn(std::string address) { Set(own_, std::move(address)); }
  // Empty if there is none.
  void SetRival(std::string address) { Set(rival_, std::move(address)); }

 private:
  void Set(std::string& member, std::string address) {
    loop_.Post([this, &member, address = std::move(address)] {
      member = address;
      switchboard_.RouteTo(rival_.empty() ? own_ : rival_);
    });
  }

  EventLoop loop_;
  Switchboard switchboard_{loop_};
  std::string own_;
  std::string rival_;
  std::jthread thread_;  // Last, so that it ends first.
};

}  // namespace pinnace
