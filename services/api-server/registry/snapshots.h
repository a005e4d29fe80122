#pragma once

#include <vector>

#include "libs/base/random.h"
#include "services/api-server/journal/journal.h"
#include "services/api-server/store/store.h"

// Taking the whole cluster out of the store, and putting another in its place.
namespace pinnace::api_server {

// Returns every durable object, by kind and then by key.
std::vector<ObjectPtr> AllObjectsOf(const Store& store);

// Makes `state` all that `store` holds, as a new cluster: it gets a new id, and a revision far
// beyond any that was given out. No fencing epoch goes back.
void RestoreStore(JournalState state, Random& random, Store& store, Store::Waiter done);

}  // namespace pinnace::api_server
