#pragma once

#include <vector>

#include "services/scheduler/explain/case.h"

namespace pinnace::scheduler {

struct Objection {
  absl::string_view rule;
  Cause cause;
};
using Objections = std::vector<Objection>;

// By node id, all that each of the profile's filters has against the node, in their order. Every
// node that `decision` rejects has some.
std::vector<Objections> FindObjections(const Case& given, const Decision& decision);

}  // namespace pinnace::scheduler
