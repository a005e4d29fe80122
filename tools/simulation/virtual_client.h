#pragma once

#include <memory>
#include <vector>

#include "libs/base/virtual_time.h"
#include "libs/client/client.h"
#include "libs/client/identity.h"
#include "services/api-server/registry/registry.h"
#include "tools/simulation/link_faults.h"

namespace pinnace::simulation {

// A Client that reaches a registry in the same thread, over a simulated network. Each message takes
// from 0.1 to 1 ms, so calls overtake each other; a watch's batches stay in order.
//
// Destroying the client is like killing its process: no reply reaches it any more, but what it sent
// still arrives.
class VirtualClient final : public Client {
 public:
  // `server` is null while the api-server is down. `server` and `faults` are read afresh for each
  // message, so they must outlive all that is in flight.
  VirtualClient(VirtualTime& time, const std::unique_ptr<api_server::Registry>& server,
                const LinkFaults& faults, Identity identity);
  ~VirtualClient() override;

  void Get(const Kind& kind, ObjectKey key, Reply<ObjectPtr> reply) override;
  void List(ListRequest request, Reply<ListPage> reply) override;
  void Commit(WriteBatch batch, Reply<std::vector<WriteResult>> reply) override;
  Handle Watch(WatchRequest request, WatchHandler handler) override;

  // Ends every watch and every unanswered call, as when the server dies or the link is cut.
  void BreakConnection();

 private:
  struct Link;
  std::shared_ptr<Link> link_;
};

}  // namespace pinnace::simulation
