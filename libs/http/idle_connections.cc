#include "libs/http/idle_connections.h"

#include <iterator>
#include <utility>

namespace pinnace::http {

void IdleConnections::Put(const ConnectionKey& key, std::unique_ptr<Connection> connection) {
  const auto list = lists_.try_emplace(key).first;
  if (list->second.size() == kMaxForEachKey) return;
  const auto idle = list->second.insert(list->second.end(), {.connection = std::move(connection)});
  const auto remove = [this, list, idle] { Remove(list, idle); };
  idle->connection->OnLost(remove);
  idle->expiry = executor_.RunAfter(kIdleTimeout, remove);
}

std::unique_ptr<Connection> IdleConnections::Take(const ConnectionKey& key) {
  const auto list = lists_.find(key);
  if (list == lists_.end()) return nullptr;
  const auto newest = std::prev(list->second.end());
  std::unique_ptr<Connection> connection = std::move(newest->connection);
  connection->OnLost([] {});
  Remove(list, newest);
  return connection;
}

void IdleConnections::Remove(Lists::iterator list, std::list<Idle>::iterator idle) {
  list->second.erase(idle);
  if (list->second.empty()) lists_.erase(list);
}

}  // namespace pinnace::http
