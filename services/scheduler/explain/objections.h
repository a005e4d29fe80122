#pragma once

#include <vector>

#include "services/scheduler/explain/case.h"

namespace pinnace::scheduler {

struct Objection {
  absl::string_view rule;
  Cause cause;
};
using Objections = std::vector<Objection>;

// Returns, by node id, the objections of all the profile's filters to that node, in the filters'
// order. Every node that `decision` rejects has at least one.
std::vector<Objections> FindObjections(const Case& given, const Decision& decision);

}  // namespace pinnace::scheduler
