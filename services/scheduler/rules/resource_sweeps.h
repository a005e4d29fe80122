#pragma once

#include <cstdint>
#include <vector>

#include "services/scheduler/index/node_loads.h"
#include "services/scheduler/index/requests.h"
#include "services/scheduler/rules/options.h"

// The scores of resource_scores.h for all nodes at once, many times as fast, but only in the usual
// case: the default options, a pod that asks for no more than CPU and memory, and a node that has
// room for it. Any other node gets kUnswept.
namespace pinnace::scheduler {

inline constexpr uint8_t kUnswept = 255;

void SweepFitScores(const FitOptions& options, const Requests& requests, const NodeLoads& loads,
                    std::vector<uint8_t>& scores);
void SweepBalanceScores(const ScoredResources& resources, const Requests& requests,
                        const NodeLoads& loads, std::vector<uint8_t>& scores);

}  // namespace pinnace::scheduler
