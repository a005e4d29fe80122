#include "services/api-server/registry/event_limit.h"

#include <algorithm>
#include <vector>

namespace pinnace::api_server {
namespace {

constexpr size_t kEventsPerPod = 4;
constexpr size_t kMaxRemovalsPerCommit = 20'000;

}  // namespace

void EventLimit::Enforce() {
  const ObjectTable& events = store_.objects(kinds::kEvent);
  const size_t limit = base_ + kEventsPerPod * store_.objects(kinds::kPod).size();
  if (removing_ || events.size() <= limit + limit / 10 + unremovable_) return;

  std::vector<const Object*> oldest;
  for (const auto& [key, event] : events) {
    if (event->Finalizers().empty()) oldest.push_back(event.get());
  }
  unremovable_ = events.size() - oldest.size();
  if (oldest.size() <= limit) return;
  const auto end = oldest.begin() +
                   static_cast<ptrdiff_t>(std::min(oldest.size() - limit, kMaxRemovalsPerCommit));
  std::ranges::partial_sort(oldest, end, {}, &Object::revision);
  oldest.erase(end, oldest.end());
  for (const Object* event : oldest) {
    const ObjectPtr latest = store_.Latest(kinds::kEvent, event->ns(), event->name());
    if (latest.get() == event) store_.Remove(latest);
  }
  removing_ = true;
  store_.WhenDurable([this](const absl::Status&) { removing_ = false; });
}

}  // namespace pinnace::api_server
