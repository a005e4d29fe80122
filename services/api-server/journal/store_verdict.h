#pragma once

#include <filesystem>
#include <string>

#include "libs/contracts/store_mark.h"
#include "services/api-server/journal/storage.h"

// Whether a store may be served, and what may be served in its place. These functions are pure.
namespace pinnace::api_server {

// Whether a store that is not behind `mark` holds a cluster other than the marked one.
//
// A restore or an overruled refusal changes the id too, and a crash or a standby's absence can keep
// the mark from learning of it. Both add kRevisionJump to the revision, so a store that is that far
// ahead is let through.
bool IsAnotherCluster(const StoreMark& found, const StoreMark& mark);

// Returns why the store called `name` must not be served as it is, or an empty string if it may be.
std::string StoreFault(const std::string& name, const StoredState& stored, const StoreMark& mark);

// Whether a faulty store has any object that the user could choose to go on with.
bool HasObjectsLeft(const StoredState& stored);

// Returns what the user can do about a fault, in several lines. `folder` is the api-server's
// --credentials.
std::string StoreAdvice(const StoredState& stored, const std::filesystem::path& folder);

// Returns `state` with only the latest version of each object, and no `recent`. Its revision is at
// least that of each object.
JournalState Flattened(JournalState state);

}  // namespace pinnace::api_server
