#pragma once

#include "libs/base/executor.h"
#include "libs/client/client.h"
#include "libs/rpc/channel.h"

namespace pinnace {

// A Client that reaches the api-server over gRPC.
//
//   GrpcClient client(loop, {.address = "127.0.0.1:7443",
//                            .credentials = {.ca = ca, .token = token},
//                            .fail_fast = true});
//
// Call it on `executor`, which must outlive it. Replies are decoded on another thread and then
// posted there. A write with no field manager stays without one.
class GrpcClient final : public Client {
 public:
  GrpcClient(Executor& executor, ChannelOptions options);

  void Get(const Kind& kind, ObjectKey key, Reply<ObjectPtr> reply) override;
  void List(ListRequest request, Reply<ListPage> reply) override;
  // A batch of more than about 1 MiB goes out in parts, one after another.
  void Commit(WriteBatch batch, Reply<std::vector<WriteResult>> reply) override;
  Handle Watch(WatchRequest request, WatchHandler handler) override;

 private:
  struct PendingCommit;
  void SendNextPart(std::unique_ptr<PendingCommit> commit);

  Executor& executor_;
  Channel channel_;
};

}  // namespace pinnace
