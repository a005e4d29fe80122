#pragma once

#include <optional>
#include <string>

#include <absl/status/status.h>

#include "libs/object/object.h"

namespace pinnace::api_server {

// What a write will do to the store. Planning changes nothing, so a dry run is a plan that is not
// carried out.
struct WritePlan {
  enum class Step {
    kStore,  // Nothing is stored if `bytes` are those of the current version.
    kStoreThenRemove,
    kRemove,
  };

  // A change to another object, which shares the commit.
  struct Companion {
    ObjectPtr before;
    std::string bytes;
  };

  std::string bytes;  // The object as the write leaves it, still with its old resourceVersion.
  Step step = Step::kStore;
  std::optional<Companion> companion;
  // What the caller is told. It is an error if the plan stores a change that falls short of what
  // the caller asked for, as when an eviction has to wait.
  absl::Status answer;
};

}  // namespace pinnace::api_server
