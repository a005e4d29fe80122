#pragma once

#include "libs/api/object.h"
#include "services/api-server/registry/advice/advice_index.h"
#include "services/api-server/registry/service_allocations.h"

namespace pinnace {

// What a write needs to know of other objects, kept so that it need not scan them. Like
// Store::Latest(), it includes pending changes.
struct WriteIndex {
  // Either may be null.
  void Apply(const ObjectPtr& before, const ObjectPtr& after) {
    if (&(after ? after : before)->kind() == &kinds::kService) allocations.Apply(before, after);
    advice.Apply(before, after);
  }

  ServiceAllocations allocations;
  AdviceIndex advice;
};

}  // namespace pinnace
