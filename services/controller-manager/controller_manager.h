#pragma once

#include <memory>

#include <absl/time/time.h>

#include "libs/base/environment.h"
#include "libs/client/client.h"

namespace pinnace::controller_manager {

// The core of the controller-manager: every controller, on one cache and one fenced writer. The
// core starts on construction, keeps nothing that it cannot rebuild, and may be killed at any
// instant.
//
//   ControllerManager manager(loop.environment(), client, {});
//   loop.Run();
class ControllerManager {
 public:
  struct Options {
    // Whether this is one of several controller-managers, and acts only while it is the leader.
    bool elect = false;
    // After the whole cluster has been down, how long a node may take to boot before its pods are
    // evicted.
    absl::Duration node_startup_grace = absl::Minutes(5);
  };

  ControllerManager(Environment env, Client& client, const Options& options);
  ~ControllerManager();

  // Returns whether the manager's cache is current and the manager can write.
  bool ready() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace pinnace::controller_manager
