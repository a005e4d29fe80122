#pragma once

#include <vector>

#include "libs/base/executor.h"
#include "libs/base/metrics.h"
#include "services/api-server/store/store.h"

namespace pinnace::api_server {

// Reports the number of objects of each kind in `store`, for as long as the handles are kept.
std::vector<Handle> NewObjectGauges(Metrics& metrics, const Store& store);

}  // namespace pinnace::api_server
