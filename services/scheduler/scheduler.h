#pragma once

#include <memory>

#include "libs/base/environment.h"
#include "libs/client/client.h"

namespace pinnace {

// Binds each pending pod to a node that kube-scheduler 1.34 could have chosen, had it scored every
// node. It starts when it is made.
//
//   Scheduler scheduler(loop.environment(), client);
//   loop.Run();
//
// It takes the pods that name one of its profiles, have no scheduling gates and are not
// terminating: highest priority first, then in order of arrival. A pod counts against its node from
// the moment of the decision, until the cache shows what became of the binding. A pod that fits
// nowhere is told why, and is tried again when something changes that could help it.
class Scheduler {
 public:
  Scheduler(Environment env, Client& client);
  ~Scheduler();

  // Whether it has read the cluster and holds its lease.
  bool ready() const;

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace pinnace
