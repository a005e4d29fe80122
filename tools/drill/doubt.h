#pragma once

#include <optional>
#include <string>

#include "tools/drill/expectation.h"

// The reasons not to believe an expectation that the cluster's objects seem to meet.
namespace pinnace::drill {

struct Doubt {
  std::string why;     // "node/node-1 has not reported since it could"
  std::string remedy;  // A step that the drill lacks. Empty if waiting may settle the doubt.
};

// The statuses that the expectation rests on may be out of date: the api-server is away, a node has
// not reported since a silence, or a container may have exited behind a partition or a delay.
std::optional<Doubt> WhyUnobserved(const Expectation& expectation, const ClusterState& state,
                                   absl::Time now);

// As WhyUnobserved, or the cluster has yet to notice that a node of the subject has fallen silent.
std::optional<Doubt> WhyDoubtful(const Expectation& expectation, const ClusterState& state,
                                 absl::Time now);

}  // namespace pinnace::drill
