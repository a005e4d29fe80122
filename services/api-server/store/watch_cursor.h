#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "libs/client/client.h"
#include "services/api-server/store/filter.h"
#include "services/api-server/store/history.h"

namespace pinnace::api_server {

// One watch's place in the history of one kind. If its filter has an index, the feed visits only
// the changes that the WatchHub enqueues for it. Otherwise it visits every change.
class Feed {
 public:
  // Starts after the revision `after`, which must not be below the history's floor.
  Feed(Filter filter, const History& history, Revision after);

  const Filter& filter() const { return filter_; }
  bool indexed() const { return !filter_.index().values.empty(); }
  // Has an indexed feed visit the change at `position`. A repeat of the last position is ignored.
  void Enqueue(History::Position position);

  // Whether the history has forgotten a change that the feed has yet to visit.
  bool FellBehind() const;
  // Returns how many changes the feed has yet to visit.
  size_t Backlog() const { return indexed() ? queue_.size() : history_->end() - next_; }
  // Returns the next change to visit, or null if there is none.
  const Change* Peek() const;
  // Moves past the change that Peek() returns.
  void Pop();

 private:
  History::Position NextPosition() const;

  Filter filter_;
  const History* history_;
  History::Position next_;               // The next change to visit, if the feed is not indexed.
  std::deque<History::Position> queue_;  // The changes to visit, if the feed is indexed.
};

// How far one watch has got: first through the state that it began with, then through its feeds,
// merged in revision order.
class WatchCursor {
 public:
  // `initial_state`, if the watch asked for it, is as of `start`. The feeds begin after `start`.
  WatchCursor(std::optional<std::vector<ObjectPtr>> initial_state, Revision start,
              std::vector<Feed> feeds);

  std::vector<Feed>& feeds() { return feeds_; }
  // Whether any of the feeds has fallen behind its history.
  bool FellBehind() const;
  // Returns as many events as fit in a batch, and moves past them. `now` is the store's revision.
  WatchBatch Advance(Revision now);

 private:
  WatchBatch AdvanceThroughInitialState(const std::vector<ObjectPtr>& objects);
  // Returns the feed whose next change has the lowest revision, or null if none has a change.
  Feed* EarliestFeed();

  std::optional<std::vector<ObjectPtr>> initial_state_;  // Absent once all of it has been sent.
  size_t initial_objects_sent_ = 0;
  const Revision start_;
  std::vector<Feed> feeds_;  // The WatchHub points to them, so none is ever added or removed.
};

}  // namespace pinnace::api_server
