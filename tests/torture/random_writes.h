#pragma once

#include <string>

#include "libs/base/random.h"
#include "libs/client/write.h"
#include "services/api-server/journal/memory_journal.h"

namespace pinnace::torture {

// The size of the smallest cluster. No workload with one pod per node has more replicas than this.
inline constexpr int kMinNodes = 3;
// The prefix of the bare pods' names. Those pods request nothing, and so may be bound anywhere.
inline constexpr char kBarePodPrefix[] = "loose-";
// This namespace is created and deleted at random, whatever is in it.
inline constexpr char kTransientNamespace[] = "passing";

// Returns the write that creates a built-in object from its manifest.
Write CreateFrom(const std::string& yaml);

// Returns a write that a user might make next. All the pods that result fit on kMinNodes nodes
// and one huge node, which has the label disk=ssd.
Write RandomWrite(Random& random, const api_server::MemoryDisk& disk);

}  // namespace pinnace::torture
