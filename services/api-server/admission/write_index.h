#pragma once

#include "libs/object/object_table.h"
#include "services/api-server/registry/advice/advice_index.h"
#include "services/api-server/registry/service_allocations.h"

namespace pinnace::api_server {

// What a write needs to know of other objects, kept so that it need not scan them. Like
// Store::Latest(), it includes pending changes.
struct WriteIndex {
  // Either may be null.
  void Apply(const ObjectPtr& before, const ObjectPtr& after) {
    const Kind* kind = &(after ? after : before)->kind();
    if (kind == &kinds::kService) allocations.Apply(before, after);
    if (kind == &kinds::kPriorityClass || kind == &kinds::kPodDisruptionBudget) {
      ObjectTable& table = kind == &kinds::kPriorityClass ? priority_classes : budgets;
      after ? table.Put(after) : table.Remove(before->ns(), before->name());
    }
    advice.Apply(before, after);
  }

  ServiceAllocations allocations;
  ObjectTable priority_classes;
  ObjectTable budgets;
  AdviceIndex advice;
};

}  // namespace pinnace::api_server
