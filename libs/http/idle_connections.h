#pragma once

#include <compare>
#include <cstddef>
#include <list>
#include <map>
#include <memory>
#include <string>

#include <absl/time/time.h>

#include "libs/base/executor.h"
#include "libs/http/connection.h"

namespace pinnace::http {

// All that two requests must agree on to share a connection.
struct ConnectionKey {
  std::string route;  // The address that is dialled, or the name of the tunnel.
  std::string server_name;
  std::string ca_bundle;

  friend auto operator<=>(const ConnectionKey&, const ConnectionKey&) = default;
};

// The connections that are kept alive for later requests. One is dropped when its server closes it,
// or when it has been idle for kIdleTimeout.
class IdleConnections {
 public:
  static constexpr size_t kMaxForEachKey = 25;
  static constexpr absl::Duration kIdleTimeout = absl::Seconds(90);

  explicit IdleConnections(Executor& executor) : executor_(executor) {}

  // Keeps a reusable connection, if there is room.
  void Put(const ConnectionKey& key, std::unique_ptr<Connection> connection);
  // Returns the connection that was kept last, or null if there is none.
  std::unique_ptr<Connection> Take(const ConnectionKey& key);

 private:
  struct Idle {
    std::unique_ptr<Connection> connection;
    Timer expiry;
  };
  using Lists = std::map<ConnectionKey, std::list<Idle>>;

  void Remove(Lists::iterator list, std::list<Idle>::iterator idle);

  Executor& executor_;
  Lists lists_;  // No list is empty.
};

}  // namespace pinnace::http
