#pragma once

#include <utility>
#include <vector>

#include "libs/client/client.h"

namespace pinnace {

// A Client that passes every call on to another. A subclass overrides the calls that it changes.
class ForwardingClient : public Client {
 public:
  explicit ForwardingClient(Client& inner) : inner_(inner) {}

  void Get(const Kind& kind, ObjectKey key, Reply<ObjectPtr> reply) override {
    inner_.Get(kind, std::move(key), std::move(reply));
  }
  void List(ListRequest request, Reply<ListPage> reply) override {
    inner_.List(std::move(request), std::move(reply));
  }
  void Commit(WriteBatch batch, Reply<std::vector<WriteResult>> reply) override {
    inner_.Commit(std::move(batch), std::move(reply));
  }
  Handle Watch(WatchRequest request, WatchHandler handler) override {
    return inner_.Watch(std::move(request), std::move(handler));
  }

 private:
  Client& inner_;
};

}  // namespace pinnace
