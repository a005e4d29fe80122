#pragma once

#include <cstddef>

#include "services/api-server/store/store.h"

namespace pinnace::api_server {

// Events expire after an hour, and Pinnace can make millions in that time. So once there are a
// tenth more than `base` and four for each pod, this stages the removal of those written longest
// ago. Call it after each commit.
class EventLimit {
 public:
  EventLimit(Store& store, size_t base) : store_(store), base_(base) {}

  void Enforce();

 private:
  Store& store_;
  const size_t base_;
  bool removing_ = false;
  size_t unremovable_ = 0;  // Those with finalizers, as last counted.
};

}  // namespace pinnace::api_server
