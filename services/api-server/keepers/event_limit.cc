#include "services/api-server/keepers/event_limit.h"

#include <algorithm>
#include <vector>

namespace pinnace::api_server {
namespace {

constexpr size_t kEventsPerPod = 4;
constexpr size_t kMaxRemovalsPerCommit = 20'000;

// Leaves in `events` only the `count` that were written longest ago, oldest first.
void KeepOldest(std::vector<const Object*>& events, size_t count) {
  const auto end = events.begin() + static_cast<ptrdiff_t>(count);
  std::ranges::partial_sort(events, end, {}, &Object::revision);
  events.erase(end, events.end());
}

}  // namespace

void EventLimit::Enforce() {
  if (removing_) return;
  const ObjectTable& events = store_.objects(kinds::kEvent);
  const size_t limit = base_ + kEventsPerPod * store_.objects(kinds::kPod).size();
  const size_t slack = limit / 10;  // The slack lets Events be removed in batches.
  if (events.size() <= limit + slack + with_finalizers_) return;

  std::vector<const Object*> removable;
  for (const auto& [key, event] : events) {
    if (event->Finalizers().empty()) removable.push_back(event.get());
  }
  with_finalizers_ = events.size() - removable.size();
  if (removable.size() <= limit) return;

  const size_t excess = removable.size() - limit;
  KeepOldest(removable, std::min(excess, kMaxRemovalsPerCommit));
  for (const Object* event : removable) {
    // An Event with a pending change is no longer among the oldest.
    const ObjectPtr latest = store_.Latest(kinds::kEvent, event->ns(), event->name());
    if (latest.get() == event) store_.Remove(latest);
  }
  removing_ = true;
  store_.WhenDurable([this](const absl::Status&) { removing_ = false; });
}

}  // namespace pinnace::api_server
