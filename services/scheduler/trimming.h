#pragma once

#include "libs/object/object.h"

namespace pinnace::scheduler {

// Returns `object` without the large parts that the scheduler neither reads nor writes back.
ObjectPtr TrimForScheduling(ObjectPtr object);

}  // namespace pinnace::scheduler
