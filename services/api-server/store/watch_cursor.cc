#include "services/api-server/store/watch_cursor.h"

#include <utility>

#include <absl/algorithm/container.h>

#include "services/api-server/store/reading.h"

namespace pinnace::api_server {
namespace {

// Returns the event that a watch with `filter` gets for `change`, or nothing if it gets none.
std::optional<WatchEvent> EventFor(const Change& change, const Filter& filter) {
  using Type = WatchEvent::Type;
  const bool matched = change.before && filter.Matches(*change.before);
  const bool matches = !change.removed && filter.Matches(*change.object);
  if (matches) return WatchEvent{matched ? Type::kModified : Type::kAdded, change.object};
  if (!matched) return std::nullopt;
  if (change.removed) return WatchEvent{Type::kDeleted, change.object};
  // The object has left the selection, so the watch sees the last version that matched.
  return WatchEvent{Type::kDeleted,
                    AtRevision(change.before->kind(), change.before->bytes(), change.revision())};
}

// Collects events up to kMaxBatchBytes. The first event always fits.
class BatchBuilder {
 public:
  bool HasRoomFor(const Object& object) const {
    return events_.empty() || bytes_ + FramedSize(object) <= kMaxBatchBytes;
  }

  void Add(WatchEvent event) {
    bytes_ += FramedSize(*event.object);
    events_.push_back(std::move(event));
  }

  void AddReplaced(ObjectPtr before) { replaced_.push_back(std::move(before)); }

  WatchBatch Finish(Revision revision) {
    return {.events = std::move(events_), .revision = revision, .replaced = std::move(replaced_)};
  }

 private:
  std::vector<WatchEvent> events_;
  std::vector<ObjectPtr> replaced_;
  size_t bytes_ = 0;
};

}  // namespace

Feed::Feed(Filter filter, const History& history, Revision after)
    : filter_(std::move(filter)), history_(&history), next_(history.FirstAfter(after)) {
  if (!indexed()) return;
  for (History::Position position = next_; position < history.end(); ++position) {
    if (EventFor(history.at(position), filter_)) queue_.push_back(position);
  }
}

void Feed::Enqueue(History::Position position) {
  if (queue_.empty() || queue_.back() != position) queue_.push_back(position);
}

History::Position Feed::NextPosition() const {
  if (!indexed()) return next_;
  return queue_.empty() ? history_->end() : queue_.front();
}

bool Feed::FellBehind() const { return NextPosition() < history_->begin(); }

const Change* Feed::Peek() const {
  const History::Position next = NextPosition();
  return next < history_->end() ? &history_->at(next) : nullptr;
}

void Feed::Pop() {
  if (indexed()) {
    queue_.pop_front();
  } else {
    ++next_;
  }
}

WatchCursor::WatchCursor(std::optional<std::vector<ObjectPtr>> initial_state, Revision start,
                         std::vector<Feed> feeds)
    : initial_state_(std::move(initial_state)), start_(start), feeds_(std::move(feeds)) {}

bool WatchCursor::FellBehind() const {
  return absl::c_any_of(feeds_, [](const Feed& feed) { return feed.FellBehind(); });
}

WatchBatch WatchCursor::Advance(Revision now) {
  if (initial_state_) return AdvanceThroughInitialState(*initial_state_);
  BatchBuilder batch;
  while (Feed* feed = EarliestFeed()) {
    const Change& change = *feed->Peek();
    if (std::optional<WatchEvent> event = EventFor(change, feed->filter())) {
      if (!batch.HasRoomFor(*event->object)) return batch.Finish(change.revision() - 1);
      const bool is_modified = event->type == WatchEvent::Type::kModified;
      if (is_modified && feed->filter().leaves_fields_to_reader()) batch.AddReplaced(change.before);
      batch.Add(*std::move(event));
    }
    feed->Pop();
  }
  return batch.Finish(now);
}

WatchBatch WatchCursor::AdvanceThroughInitialState(const std::vector<ObjectPtr>& objects) {
  BatchBuilder batch;
  for (; initial_objects_sent_ < objects.size(); ++initial_objects_sent_) {
    const ObjectPtr& object = objects[initial_objects_sent_];
    // The revision 0 tells the reader that more of the state is to come.
    if (!batch.HasRoomFor(*object)) return batch.Finish(/*revision=*/0);
    batch.Add({WatchEvent::Type::kAdded, object});
  }
  initial_state_.reset();
  return batch.Finish(start_);
}

Feed* WatchCursor::EarliestFeed() {
  Feed* earliest = nullptr;
  Revision earliest_revision = 0;
  for (Feed& feed : feeds_) {
    const Change* change = feed.Peek();
    if (change == nullptr) continue;
    if (earliest == nullptr || change->revision() < earliest_revision) {
      earliest = &feed;
      earliest_revision = change->revision();
    }
  }
  return earliest;
}

}  // namespace pinnace::api_server
