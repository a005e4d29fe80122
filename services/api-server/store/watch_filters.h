#pragma once

#include <vector>

#include <absl/status/statusor.h>

#include "services/api-server/store/filter.h"

namespace pinnace::api_server {

// Returns a filter for each selection of a watch. A selection without a kind gives one for each
// built-in kind that no other selection names, and one for all such custom kinds. If it names a
// namespace, it leaves out the kinds that have none.
absl::StatusOr<std::vector<Filter>> ParseWatchFilters(const Catalog& catalog,
                                                      const std::vector<Selection>& selections);

}  // namespace pinnace::api_server
