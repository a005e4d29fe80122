#pragma once

#include <filesystem>
#include <string>

#include "services/api-server/journal/storage.h"

// Whether a store may be served, and what may be served in its place. All of this is pure.
namespace pinnace {

// Why the store called `name` must not be served as it is, or empty if it may be. `mark` is the
// highest revision that it is known to have held, or 0 if it is not known to have existed.
std::string StoreFault(const std::string& name, const StoredState& stored, Revision mark);

// What the user can do about a fault, in several lines. `folder` is the api-server's --credentials.
std::string StoreAdvice(const StoredState& stored, const std::filesystem::path& folder);

// `state` with only the latest version of each object, and no `recent`. Its revision is at least
// that of each object.
JournalState Flattened(JournalState state);

}  // namespace pinnace
