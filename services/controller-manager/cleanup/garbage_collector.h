#pragma once

#include <map>

#include "libs/client/work_queue.h"
#include "services/controller-manager/cleanup/garbage_plan.h"
#include "services/controller-manager/shared/context.h"

namespace pinnace {

// Deletes objects whose owners are gone, and carries out foreground and orphan deletion, as
// PlanGarbage() says. It covers every cached kind.
class GarbageCollector {
 public:
  explicit GarbageCollector(ControllerContext context);

 private:
  struct CacheLookup {
    const Object* operator()(const Kind& kind, absl::string_view ns, absl::string_view name) const {
      return informer.cache(kind).Find(ns, name).get();
    }
    const Informer& informer;
  };

  void OnChanged(const ObjectPtr& before, const ObjectPtr& after);
  void Enqueue(const Object& object);
  Step Reconcile(const Kind& kind, const ObjectKey& key);

  const ControllerContext context_;
  const CacheLookup lookup_;
  const OwnerGraph graph_;
  std::map<int, WorkQueue> queues_;  // By the kind's number.
};

}  // namespace pinnace
