#pragma once

#include <optional>
#include <string>

#include "tools/drill/expectation.h"

// A reason not to believe an expectation, although the cluster's objects seem to meet it.
namespace pinnace::drill {

struct Doubt {
  std::string why;     // "node/node-1 has not been heard from again"
  std::string remedy;  // The step that the drill lacks, or empty if waiting may settle the doubt.
};

// Returns a doubt if the statuses that the expectation rests on may be out of date: the api-server
// is away, a node has not reported since a silence, or a container may have exited behind a
// partition or a delay.
std::optional<Doubt> WhyUnobserved(const Expectation& expectation, const ClusterState& state,
                                   absl::Time now);

// Returns a doubt if WhyUnobserved() does, or if the cluster has yet to notice that a node of the
// expectation's subject has fallen silent.
std::optional<Doubt> WhyDoubtful(const Expectation& expectation, const ClusterState& state,
                                 absl::Time now);

}  // namespace pinnace::drill
