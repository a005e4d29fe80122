#pragma once

#include <vector>

#include "libs/base/random.h"
#include "libs/client/write.h"
#include "services/api-server/journal/memory_journal.h"

namespace pinnace::torture {

// Returns a write that an operator might make next: to a definition, to a custom object, or of a
// pod that custom objects own. It names an object's owners only when it creates the object, and
// each delete names a uid.
Write RandomCustomWrite(Random& random, const api_server::MemoryDisk& disk);

// Returns the writes that undo what would keep the cluster from converging. They take off the
// operator's finalizers, and have every custom kind served in each of its versions.
std::vector<Write> TidyingWrites(const api_server::MemoryDisk& disk);

}  // namespace pinnace::torture
