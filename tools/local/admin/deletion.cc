#include "tools/local/admin/deletion.h"

#include <absl/algorithm/container.h>

#include "libs/client/informer.h"
#include "libs/object/kind_set.h"

namespace pinnace::local {
namespace {

constexpr absl::Duration kSlowDeletion = absl::Seconds(5);

}  // namespace

ObjectPtr WaitUntilGone(Connection& cluster, std::vector<ObjectPtr> objects, absl::Duration timeout,
                        absl::FunctionRef<void(const Object&)> on_slow) {
  if (objects.empty()) return nullptr;
  EventLoop& loop = cluster.loop();
  Informer informer(loop.environment(), cluster.client());

  // Drops objects from the back of the list until the last one still exists, and brings that object
  // up to date. So each change costs one look-up, however many objects there are.
  const auto drop_deleted = [&] {
    while (informer.connected() && !objects.empty()) {
      ObjectPtr& awaited = objects.back();
      const ObjectPtr current = informer.cache(awaited->kind()).Find(awaited->key());
      if (current != nullptr && current->uid() == awaited->uid()) {
        awaited = current;
        return;
      }
      objects.pop_back();
    }
    if (objects.empty()) loop.Stop();
  };
  for (const Kind* kind : BuiltInKinds()) {
    const auto has_kind = [kind](const ObjectPtr& object) { return &object->kind() == kind; };
    if (absl::c_none_of(objects, has_kind)) continue;
    informer.OnChange(*kind, [&](const ObjectPtr&, const ObjectPtr&) { drop_deleted(); });
  }
  informer.OnConnectionChange(drop_deleted);
  informer.Start();

  const Timer slow = loop.RunAfter(kSlowDeletion, [&] { on_slow(*objects.back()); });
  const Timer deadline = loop.RunAfter(timeout, [&] { loop.Stop(); });
  loop.Run();
  return objects.empty() ? nullptr : objects.back();
}

}  // namespace pinnace::local
