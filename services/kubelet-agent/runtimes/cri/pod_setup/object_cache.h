#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "libs/client/informer.h"
#include "libs/client/trimmed_client.h"

namespace pinnace::kubelet_agent {

// A copy of some objects, kept current by a watch. Once filled, it serves through an outage of the
// api-server, so containers can restart meanwhile.
class ObjectCache {
 public:
  // `name` says in an error what it holds.
  ObjectCache(Environment env, Client& client, const Selection& selection, std::string name);

  const std::string& name() const { return name_; }
  bool synced() const { return synced_; }
  const ObjectTable& objects() const { return informer_.cache(kind_); }

  // Calls `on_change` when the mirror is filled and when an object changes. It should only set a
  // timer. The handle may outlive the mirror.
  Handle Subscribe(Task on_change);

 private:
  void Notify();

  const Kind& kind_;
  const std::string name_;
  TrimmedClient trimmed_;
  Informer informer_;
  bool synced_ = false;
  std::vector<std::weak_ptr<Task>> subscribers_;
};

// A node's mirrors. Pods that need the same objects share one, which lasts as long as they hold it.
class ObjectCacheManager {
 public:
  ObjectCacheManager(Environment env, Client& client) : env_(env), client_(client) {}

  // Of one object, or with no name, of the namespace's.
  std::shared_ptr<ObjectCache> Of(const Kind& kind, const std::string& ns, const std::string& name);

 private:
  Environment env_;
  Client& client_;
  std::map<std::string, std::weak_ptr<ObjectCache>> open_;  // By their names.
};

// Calls `on_done` once, never from inside this call: when all are filled, or with an error if that
// takes too long.
Handle WaitForCacheSync(Executor& executor, const std::vector<std::shared_ptr<ObjectCache>>& caches,
                        absl::AnyInvocable<void(absl::Status)> on_done);

}  // namespace pinnace::kubelet_agent
