#pragma once

#include "libs/api/object.h"

namespace pinnace::scheduling {

// `object` without the large parts that the scheduler neither reads nor writes back.
ObjectPtr TrimForScheduling(ObjectPtr object);

}  // namespace pinnace::scheduling
