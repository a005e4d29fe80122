#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "libs/base/environment.h"
#include "libs/client/client.h"
#include "pinnace/v1/pod.pb.h"
#include "tools/inspect/dump/dump.h"

namespace pinnace::plan {

// Acts in the copy for the controllers that are absent from it. When a pod of such a controller is
// deleted, the replacer creates an identical pod: at once, as a ReplicaSet would, or for a
// StatefulSet or a DaemonSet once the old pod is gone.
class PodReplacer {
 public:
  // `objects` are the copy's, and are kept up to date by the caller. `admit` may change each new
  // pod.
  PodReplacer(Environment env, Client& client, const inspect::Dump& objects,
              std::function<void(v1::Pod&)> admit)
      : env_(env), client_(client), objects_(objects), admit_(std::move(admit)) {}

  // Handles a change to a pod in the copy. `after` is null if the pod has been removed.
  void OnPodChanged(const Object& before, const Object* after);

 private:
  Environment env_;
  Client& client_;
  const inspect::Dump& objects_;
  const std::function<void(v1::Pod&)> admit_;
  std::vector<Timer> creations_;
};

}  // namespace pinnace::plan
