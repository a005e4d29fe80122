#pragma once

#include <cstdint>
#include <functional>

namespace pinnace::scheduler {

// A kind of change that could let a pod fit. The index raises signals, and a rule that rejects a
// pod names those that could alter its verdict. Besides these, each Tally has two signals of its
// own, numbered from kFirstOfTallies.
enum class Signal : uint64_t {
  kNodeAddedOrRemoved,
  kNodeLabels,
  kNodeTaints,  // A node's taints or its cordon.
  kNodeAllocatable,
  kResourcesFreed,
  kPortsFreed,
  kNamespaceLabels,
  // The selector of a Service or a controller, from which the default spread follows.
  kPeerSelectors,
  kNominationEnded,
  kClaims,
  kFirstOfTallies,
};

// A handler is called in the middle of a change, so it must not look at the index.
using SignalHandler = std::function<void(Signal)>;

}  // namespace pinnace::scheduler
