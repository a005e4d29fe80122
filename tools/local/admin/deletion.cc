#include "tools/local/admin/deletion.h"

#include <memory>
#include <set>
#include <utility>

#include "libs/client/informer.h"

namespace pinnace::local {
namespace {

constexpr absl::Duration kSlowDeletion = absl::Seconds(5);
constexpr absl::Duration kCustomPollPeriod = absl::Milliseconds(50);

// Drops objects from the back of a list as they go, and keeps the last one up to date. So each
// change costs one look-up, however many objects there are.
//
// A custom object is polled and not watched, because its kind may go with it, and a watch of a kind
// that is not served shows nothing.
class DeletionWaiter {
 public:
  DeletionWaiter(Connection& cluster, std::vector<ObjectPtr>& objects)
      : cluster_(cluster),
        objects_(objects),
        informer_(cluster.loop().environment(), cluster.client()) {}

  // Stops the connection's loop once the list is empty.
  void Start() {
    std::set<const Kind*, KindOrder> watched;
    for (const ObjectPtr& object : objects_) {
      if (!object->kind().custom()) watched.insert(&object->kind());
    }
    for (const Kind* kind : watched) {
      informer_.OnChange(*kind, [this](const ObjectPtr&, const ObjectPtr&) { LookAtLast(); });
    }
    informer_.OnConnectionChange([this] { LookAtLast(); });
    if (!watched.empty()) informer_.Start();
    LookAtLast();
  }

 private:
  void LookAtLast() {
    while (!objects_.empty()) {
      const Object& awaited = *objects_.back();
      if (awaited.kind().custom()) {
        if (!is_polling_) Poll();
        return;
      }
      if (!informer_.connected()) return;
      if (KeepOrDropLast(informer_.cache(awaited.kind()).Find(awaited.key()))) return;
    }
    cluster_.loop().Stop();
  }

  // Returns whether the last object still exists, given what the cluster has under its name.
  bool KeepOrDropLast(ObjectPtr current) {
    const bool exists = current != nullptr && current->uid() == objects_.back()->uid();
    if (exists) {
      objects_.back() = std::move(current);
    } else {
      objects_.pop_back();
    }
    return exists;
  }

  void Poll() {
    is_polling_ = true;
    const Object& awaited = *objects_.back();
    cluster_.client().Get(awaited.kind(), awaited.key(),
                          [this, alive = std::weak_ptr(alive_)](absl::StatusOr<ObjectPtr> current) {
                            if (!alive.expired()) OnPolled(std::move(current));
                          });
  }

  void OnPolled(absl::StatusOr<ObjectPtr> current) {
    const bool is_answer = current.ok() || absl::IsNotFound(current.status());
    if (!is_answer || KeepOrDropLast(std::move(current).value_or(nullptr))) {
      next_poll_ = cluster_.loop().RunAfter(kCustomPollPeriod, [this] { Poll(); });
      return;
    }
    is_polling_ = false;
    LookAtLast();
  }

  Connection& cluster_;
  std::vector<ObjectPtr>& objects_;
  Informer informer_;
  bool is_polling_ = false;  // Whether a read of the last object is under way, or is due.
  Timer next_poll_;
  const std::shared_ptr<bool> alive_ = std::make_shared<bool>();  // A reply may outlive the waiter.
};

}  // namespace

ObjectPtr WaitUntilGone(Connection& cluster, std::vector<ObjectPtr> objects, absl::Duration timeout,
                        absl::FunctionRef<void(const Object&)> on_slow) {
  if (objects.empty()) return nullptr;
  EventLoop& loop = cluster.loop();
  DeletionWaiter waiter(cluster, objects);
  waiter.Start();
  const Timer slow = loop.RunAfter(kSlowDeletion, [&] { on_slow(*objects.back()); });
  const Timer deadline = loop.RunAfter(timeout, [&] { loop.Stop(); });
  loop.Run();
  return objects.empty() ? nullptr : objects.back();
}

}  // namespace pinnace::local
