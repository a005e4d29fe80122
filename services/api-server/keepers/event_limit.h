#pragma once

#include <cstddef>

#include "services/api-server/store/store.h"

namespace pinnace::api_server {

// Bounds the number of Events. They expire after an hour, and Pinnace can make millions in that
// time.
//
// The limit is `base`, plus four for each pod. Once there are a tenth more Events than that, those
// that were written longest ago are removed. An Event that has a finalizer stays.
class EventLimit {
 public:
  EventLimit(Store& store, size_t base) : store_(store), base_(base) {}

  // Stages the removal of any excess. Call it after each commit.
  void Enforce();

 private:
  Store& store_;
  const size_t base_;
  bool removing_ = false;       // Whether earlier removals are still pending.
  size_t with_finalizers_ = 0;  // How many Events had finalizers when they were last counted.
};

}  // namespace pinnace::api_server
