#pragma once

#include <functional>
#include <utility>
#include <variant>
#include <vector>

#include "libs/client/forwarding_client.h"
#include "pinnace/v1/pod.pb.h"

namespace pinnace::plan {

// A client that stands between the copy's api-server and its controller-manager or scheduler, to do
// what the dump's cluster does and Pinnace does not.
class InterposedClient final : public ForwardingClient {
 public:
  struct Hooks {
    // Returns what the component is to see in place of an object that it watches.
    std::function<ObjectPtr(ObjectPtr)> rewrite;
    // Changes each pod that the component creates, as a mutating webhook would. It may be empty.
    std::function<void(v1::Pod&)> admit;
  };

  InterposedClient(Client& inner, Hooks hooks)
      : ForwardingClient(inner), hooks_(std::move(hooks)) {}

  void Commit(WriteBatch batch, Reply<std::vector<WriteResult>> reply) override {
    for (Write& write : batch.writes) {
      auto* create = std::get_if<Write::Create>(&write.action);
      if (create == nullptr || write.kind != &kinds::kPod || !hooks_.admit) continue;
      auto pod = Object::Parsed<v1::Pod>(create->bytes);
      pod.mutable_metadata()->set_namespace_(write.key.ns);
      hooks_.admit(pod);
      create->bytes = Encode(pod);
    }
    ForwardingClient::Commit(std::move(batch), std::move(reply));
  }

  Handle Watch(WatchRequest request, WatchHandler handler) override {
    handler.on_batch = [rewrite = hooks_.rewrite,
                        next = std::move(handler.on_batch)](WatchBatch batch) mutable {
      for (WatchEvent& event : batch.events) event.object = rewrite(std::move(event.object));
      next(std::move(batch));
    };
    return ForwardingClient::Watch(std::move(request), std::move(handler));
  }

 private:
  const Hooks hooks_;
};

}  // namespace pinnace::plan
