#include "services/kubelet-agent/runtimes/cri/pod_setup/object_cache.h"

#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

namespace pinnace::kubelet_agent {
namespace {

constexpr absl::Duration kCacheSyncTimeout = absl::Seconds(10);

// One call of WaitForCacheSync().
class SyncWait {
 public:
  SyncWait(Executor& executor, const std::vector<std::shared_ptr<ObjectCache>>& caches,
           absl::AnyInvocable<void(absl::Status)> on_done)
      : executor_(executor), caches_(caches), on_done_(std::move(on_done)) {
    for (const auto& cache : caches_) {
      if (!cache->synced()) {
        subscriptions_.push_back(cache->Subscribe([this] { Check(); }));
      }
    }
    FinishAfter(kCacheSyncTimeout);
    Check();
  }

 private:
  absl::Status Outcome() const {
    for (const auto& cache : caches_) {
      if (cache->synced()) continue;
      return absl::UnavailableError(
          absl::StrCat("cannot read ", cache->name(), " from the api-server"));
    }
    return absl::OkStatus();
  }

  void Check() {
    if (Outcome().ok()) FinishAfter(absl::ZeroDuration());
  }

  void FinishAfter(absl::Duration delay) {
    timer_ = executor_.RunAfter(delay, [this] {
      subscriptions_.clear();
      const absl::Status outcome = Outcome();
      caches_.clear();
      absl::AnyInvocable<void(absl::Status)> on_done = std::exchange(on_done_, nullptr);
      on_done(outcome);  // This call may destroy the wait.
    });
  }

  Executor& executor_;
  std::vector<std::shared_ptr<ObjectCache>> caches_;
  absl::AnyInvocable<void(absl::Status)> on_done_;
  std::vector<Handle> subscriptions_;
  Timer timer_;
};

}  // namespace

ObjectCache::ObjectCache(Environment env, Client& client, const Selection& selection,
                         std::string name)
    : kind_(*selection.kind),
      name_(std::move(name)),
      trimmed_(client, WithoutManagedFields),
      informer_(env, trimmed_) {
  informer_.Follow(selection);
  informer_.OnChange(kind_, [this](const ObjectPtr&, const ObjectPtr&) { Notify(); });
  informer_.OnConnectionChange([this] {
    if (synced_ || !informer_.connected()) return;
    synced_ = true;
    Notify();
  });
  informer_.Start();
}

Handle ObjectCache::Subscribe(Task on_change) {
  auto subscriber = std::make_shared<Task>(std::move(on_change));
  std::erase_if(subscribers_, [](const std::weak_ptr<Task>& each) { return each.expired(); });
  subscribers_.push_back(subscriber);
  return Handle([subscriber = std::move(subscriber)] {});
}

void ObjectCache::Notify() {
  if (!synced_) return;
  for (const std::weak_ptr<Task>& each : subscribers_) {
    if (const std::shared_ptr<Task> subscriber = each.lock()) (*subscriber)();
  }
}

std::shared_ptr<ObjectCache> ObjectCacheManager::Of(const Kind& kind, const std::string& ns,
                                                    const std::string& name) {
  const std::string title = absl::StrCat(kind.plural, " ", ns, "/", name.empty() ? "*" : name);
  if (std::shared_ptr<ObjectCache> shared = open_[title].lock()) return shared;
  std::erase_if(open_, [](const auto& each) { return each.second.expired(); });
  Selection selection{.kind = &kind, .ns = ns};
  if (!name.empty()) {
    selection.field_selector =
        "metadata.name=" + absl::StrReplaceAll(name, {{"\\", "\\\\"}, {",", "\\,"}, {"=", "\\="}});
  }
  auto cache = std::make_shared<ObjectCache>(env_, client_, selection, title);
  open_[title] = cache;
  return cache;
}

Handle WaitForCacheSync(Executor& executor, const std::vector<std::shared_ptr<ObjectCache>>& caches,
                        absl::AnyInvocable<void(absl::Status)> on_done) {
  return Handle([wait = std::make_unique<SyncWait>(executor, caches, std::move(on_done))] {});
}

}  // namespace pinnace::kubelet_agent
