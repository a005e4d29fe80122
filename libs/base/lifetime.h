#pragma once

#include <memory>
#include <utility>

namespace pinnace {

// A member that lets its owner be destroyed while callbacks to the owner are still on their way.
// The callbacks must run on the thread that destroys the owner.
//
//   executor.Post(lifetime_.Guard([this] { Flush(); }));
class Lifetime {
 public:
  // Returns a callback that calls `callback`, or does nothing once this Lifetime is destroyed.
  template <typename Callback>
  auto Guard(Callback callback) const {
    return [alive = std::weak_ptr(alive_), callback = std::move(callback)](auto&&... args) mutable {
      if (!alive.expired()) callback(std::forward<decltype(args)>(args)...);
    };
  }

 private:
  const std::shared_ptr<bool> alive_ = std::make_shared<bool>();
};

}  // namespace pinnace
