#include "services/api-server/registry/snapshots.h"

#include <algorithm>
#include <utility>

#include "libs/contracts/store_mark.h"
#include "services/api-server/write/fence.h"

namespace pinnace::api_server {

std::vector<ObjectPtr> AllObjectsOf(const Store& store) {
  std::vector<ObjectPtr> objects;
  for (const auto& [kind, table] : store.tables()) {
    for (const auto& [key, object] : table) objects.push_back(object);
  }
  return objects;
}

void RestoreStore(JournalState state, Random& random, Store& store, Store::Waiter done) {
  RaiseEpochs(state, store);
  state.cluster_id = random.Uuid();
  state.revision = std::max(state.revision, store.latest_revision()) + kRevisionJump;
  store.Replace(std::move(state), std::move(done));
}

}  // namespace pinnace::api_server
