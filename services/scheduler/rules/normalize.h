#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include <absl/types/span.h>

#include "services/scheduler/index/node_set.h"

namespace pinnace::scheduler {

struct ScoreRange {
  int64_t least = std::numeric_limits<int64_t>::max();
  int64_t most = std::numeric_limits<int64_t>::min();
};

// Sets scores[i] to scale(raw[nodes[i]], range), where `range` spans the raw scores of `nodes`,
// which must not be empty. Scaling divides, so a narrow range is scaled once and then looked up.
template <typename Scale>
void Normalize(absl::Span<const int64_t> raw, absl::Span<const NodeId> nodes,
               absl::Span<int32_t> scores, Scale scale) {
  ScoreRange range;
  for (const NodeId node : nodes) {
    range.least = std::min(range.least, raw[node]);
    range.most = std::max(range.most, raw[node]);
  }
  if (range.most - range.least >= static_cast<int64_t>(nodes.size())) {
    for (size_t i = 0; i < nodes.size(); ++i) scores[i] = scale(raw[nodes[i]], range);
    return;
  }
  std::vector<int32_t> table;
  for (int64_t each = range.least; each <= range.most; ++each) table.push_back(scale(each, range));
  for (size_t i = 0; i < nodes.size(); ++i) scores[i] = table[raw[nodes[i]] - range.least];
}

}  // namespace pinnace::scheduler
