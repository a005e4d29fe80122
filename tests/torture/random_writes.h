#pragma once

#include "libs/base/random.h"
#include "libs/client/write.h"
#include "services/api-server/journal/memory_journal.h"

namespace pinnace::torture {

// No workload that keeps its pods apart has more replicas than this.
inline constexpr int kLeastNodes = 3;
// Of the pods that ask for nothing, and may be bound anywhere.
inline constexpr char kLoosePrefix[] = "loose-";

// Something that a user might do next. Whatever comes of it fits on kLeastNodes nodes and one huge
// one, which has the label disk=ssd.
Write RandomWrite(Random& random, const api_server::MemoryDisk& disk);

}  // namespace pinnace::torture
