#pragma once

#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/time/time.h>

#include "libs/object/object.h"
#include "tools/local/connection.h"

namespace pinnace::local {

// Waits until none of the objects exists; a new object of the same name does not count. Returns
// null, or an object that is still there after `timeout`. If the wait takes more than a few
// seconds, `on_slow` is called once with an object that is still there.
ObjectPtr WaitUntilGone(Connection& cluster, std::vector<ObjectPtr> objects, absl::Duration timeout,
                        absl::FunctionRef<void(const Object&)> on_slow);

}  // namespace pinnace::local
