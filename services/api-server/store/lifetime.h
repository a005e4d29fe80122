#pragma once

#include <memory>
#include <utility>

namespace pinnace::api_server {

// A member that lets its owner be destroyed while callbacks to it are still on their way.
//
//   executor.Post(lifetime_.Guard([this] { Flush(); }));
class Lifetime {
 public:
  // `callback`, but doing nothing once this is gone.
  template <typename Callback>
  auto Guard(Callback callback) const {
    return [alive = std::weak_ptr(alive_), callback = std::move(callback)](auto&&... args) mutable {
      if (!alive.expired()) callback(std::forward<decltype(args)>(args)...);
    };
  }

 private:
  const std::shared_ptr<bool> alive_ = std::make_shared<bool>();
};

}  // namespace pinnace::api_server
