#include "services/api-server/store/watch_cursor.h"

#include <algorithm>
#include <utility>

#include "services/api-server/store/reading.h"

namespace pinnace::api_server {
namespace {

using Type = WatchEvent::Type;

// What a change looks like through a filter, if it shows at all.
std::optional<WatchEvent> EventFor(const Change& change, const Filter& filter) {
  const bool was_in = change.before && filter.Matches(*change.before);
  const bool is_in = !change.removed && filter.Matches(*change.object);
  if (is_in) return WatchEvent{was_in ? Type::kModified : Type::kAdded, change.object};
  if (!was_in) return std::nullopt;
  if (change.removed) return WatchEvent{Type::kDeleted, change.object};
  return WatchEvent{Type::kDeleted,
                    AtRevision(filter.kind(), change.before->bytes(), change.revision())};
}

class BatchBuilder {
 public:
  // False if there is no room for it.
  bool Add(WatchEvent event) {
    bytes_ += FramedSize(*event.object);
    if (bytes_ > kMaxBatchBytes && !events_.empty()) return false;
    events_.push_back(std::move(event));
    return true;
  }

  WatchBatch Finish(Revision revision) { return {std::move(events_), revision}; }

 private:
  std::vector<WatchEvent> events_;
  size_t bytes_ = 0;
};

}  // namespace

Feed::Feed(Filter filter, const History& history, Revision after)
    : filter_(std::move(filter)), history_(&history), next_(history.FirstAfter(after)) {
  if (!indexed()) return;
  for (History::Position position = next_; position < history.end(); ++position) {
    if (EventFor(history.at(position), filter_)) told_.push_back(position);
  }
}

void Feed::Tell(History::Position position) {
  if (told_.empty() || told_.back() != position) told_.push_back(position);
}

History::Position Feed::Next() const {
  if (!indexed()) return next_;
  return told_.empty() ? history_->end() : told_.front();
}

bool Feed::FellBehind() const { return Next() < history_->begin(); }

const Change* Feed::Peek() const {
  const History::Position next = Next();
  return next < history_->end() ? &history_->at(next) : nullptr;
}

void Feed::Pop() {
  if (indexed()) {
    told_.pop_front();
  } else {
    ++next_;
  }
}

WatchCursor::WatchCursor(std::optional<std::vector<ObjectPtr>> state, Revision start,
                         std::vector<Feed> feeds)
    : state_(std::move(state)), start_(start), feeds_(std::move(feeds)) {}

bool WatchCursor::FellBehind() const {
  return std::any_of(feeds_.begin(), feeds_.end(),
                     [](const Feed& feed) { return feed.FellBehind(); });
}

WatchBatch WatchCursor::Advance(Revision now) {
  if (state_) return AdvanceThroughState();
  BatchBuilder batch;
  while (Feed* feed = EarliestFeed()) {
    const Change& change = *feed->Peek();
    std::optional<WatchEvent> event = EventFor(change, feed->filter());
    if (event && !batch.Add(*std::move(event))) return batch.Finish(change.revision() - 1);
    feed->Pop();
  }
  return batch.Finish(now);
}

WatchBatch WatchCursor::AdvanceThroughState() {
  BatchBuilder batch;
  for (; state_sent_ < state_->size(); ++state_sent_) {
    if (!batch.Add({Type::kAdded, (*state_)[state_sent_]})) return batch.Finish(0);
  }
  state_.reset();
  return batch.Finish(start_);
}

Feed* WatchCursor::EarliestFeed() {
  Feed* earliest = nullptr;
  for (Feed& feed : feeds_) {
    const Change* change = feed.Peek();
    if (change && (!earliest || change->revision() < earliest->Peek()->revision())) {
      earliest = &feed;
    }
  }
  return earliest;
}

}  // namespace pinnace::api_server
