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
  // Null for a plugin that is built into the scheduler, or has nothing to do here.
  RuleMaker* make = nullptr;
  int weight = 1;  // The weight of its score in the default profile.
  // Contains kPreFilter if the plugin's Filter fails in Kubernetes when its PreFilter is disabled,
  // and kPreScore if its Score fails without its PreScore.
  unsigned needs = 0;
};

// Returns all the plugins, in the order of the default profile.
absl::Span<const Plugin> AllPlugins();
// Returns null if there is no plugin of that name.
const Plugin* FindPlugin(absl::string_view name);

}  // namespace pinnace::scheduler
