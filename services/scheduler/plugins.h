#pragma once

#include <absl/strings/string_view.h>
#include <absl/types/span.h>

#include "services/scheduler/rules/rules.h"

// kube-scheduler's plugins, as a configuration file knows them.
namespace pinnace::scheduler {

enum ExtensionPoint : unsigned {
  kPreEnqueue = 1U << 0,
  kQueueSort = 1U << 1,
  kPreFilter = 1U << 2,
  kFilter = 1U << 3,
  kPostFilter = 1U << 4,
  kPreScore = 1U << 5,
  kScore = 1U << 6,
  kReserve = 1U << 7,
  kPermit = 1U << 8,
  kPreBind = 1U << 9,
  kBind = 1U << 10,
  kPostBind = 1U << 11,
};

struct Plugin {
  bool Extends(ExtensionPoint point) const { return (points & point) != 0; }

  absl::string_view name;
  unsigned points = 0;
  // Null for one that is built into the scheduler, or has nothing to do here.
  RuleMaker* make = nullptr;
  int weight = 1;  // In the default profile.
  // The steps of kPreFilter and kPreScore without which its next step fails in Kubernetes.
  unsigned needs = 0;
};

// Those of the default profile, which has them all, in its order.
absl::Span<const Plugin> AllPlugins();
// Null if there is none.
const Plugin* FindPlugin(absl::string_view name);

}  // namespace pinnace::scheduler
