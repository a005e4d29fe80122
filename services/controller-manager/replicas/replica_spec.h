#pragma once

#include <absl/strings/string_view.h>
#include <absl/time/time.h>

#include "libs/views/workloads.h"

namespace pinnace::controller_manager {

// What a ReplicaSet or a ReplicationController asks for. The two differ only in how they spell
// their selector, and are both called a set here.
struct ReplicaSpec {
  static ReplicaSpec Of(const Object& set);

  int replicas = 0;
  absl::Duration min_ready;
  Selector selector;
  Selector template_labels;  // Matches a pod that has all the template's labels.
};

}  // namespace pinnace::controller_manager
