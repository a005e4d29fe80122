#pragma once

#include <absl/strings/string_view.h>
#include <absl/time/time.h>

#include "libs/api/object.h"
#include "libs/api/selector.h"

namespace pinnace {

// What a ReplicaSet or a ReplicationController asks for. The two differ only in how they spell
// their selector, and are both called a set here.
struct ReplicaSpec {
  static ReplicaSpec Of(const Object& set);

  int replicas = 0;
  absl::Duration min_ready;
  Selector selector;
  Selector template_labels;  // Matches a pod that has all the template's labels.
};

// The set's serialised PodTemplateSpec.
absl::string_view TemplateOf(const Object& set);

}  // namespace pinnace
