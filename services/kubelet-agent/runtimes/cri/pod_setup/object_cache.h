#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "libs/client/informer.h"
#include "libs/client/trimmed_client.h"

namespace pinnace::kubelet_agent {

// A cache of the objects that a pod refers to, kept current by a watch, as in the kubelet's
// watch-based manager. Once it has synced, it serves through an outage of the api-server, so
// containers can restart meanwhile.
class ObjectCache {
 public:
  // `name` is what error messages call the cached objects.
  ObjectCache(Environment env, Client& client, const Selection& selection, std::string name);

  const std::string& name() const { return name_; }
  bool synced() const { return synced_; }
  const ObjectTable& objects() const { return informer_.cache(kind_); }

  // Calls `on_change` when the cache has synced and when an object changes. The callback should
  // only set a timer. The handle may outlive the cache.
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

// A node's caches. Pods that need the same objects share one, which lasts as long as they hold it.
class ObjectCacheManager {
 public:
  ObjectCacheManager(Environment env, Client& client) : env_(env), client_(client) {}

  // Returns the cache of one object or, with an empty `name`, of all of that kind in the namespace.
  std::shared_ptr<ObjectCache> Of(const Kind& kind, const std::string& ns, const std::string& name);

 private:
  Environment env_;
  Client& client_;
  std::map<std::string, std::weak_ptr<ObjectCache>> open_;  // By their names.
};

// Calls `on_done` once, never from inside this call: when all the caches have synced, or with an
// error if that takes more than ten seconds.
Handle WaitForCacheSync(Executor& executor, const std::vector<std::shared_ptr<ObjectCache>>& caches,
                        absl::AnyInvocable<void(absl::Status)> on_done);

}  // namespace pinnace::kubelet_agent
