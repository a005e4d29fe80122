#pragma once

#include <cstdint>
#include <functional>

namespace pinnace::scheduler {

// A kind of change that could let a pod fit. The index raises signals, and a rule that rejects a
// pod names those that could alter its verdict. Besides these, each Tally has two of its own.
enum class Signal : uint64_t {
  kNodeAddedOrRemoved,
  kNodeLabels,
  kNodeTaints,  // Or its cordon.
  kNodeAllocatable,
  kResourcesFreed,
  kPortsFreed,
  kNamespaceLabels,
  kPeerSelectors,  // Of the Services and controllers from which default spread follows.
  kNominationEnded,
  kClaims,
  kFirstOfTallies,
};

// Called in the middle of a change, so it must not look at the index.
using SignalHandler = std::function<void(Signal)>;

}  // namespace pinnace::scheduler
