#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace pinnace::torture {

struct Verdict {
  std::optional<std::string> violation;
  int64_t changes = 0;
  int faults = 0;
};

// Plays random workloads, custom resources and faults for twenty seconds of virtual time. Then
// every fault is healed, a node with room for everything joins, and the cluster must converge. With
// `trace`, it prints each fault and change.
Verdict Torture(uint64_t seed, bool trace);

}  // namespace pinnace::torture
