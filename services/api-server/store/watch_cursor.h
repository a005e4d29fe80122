#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "libs/client/client.h"
#include "services/api-server/store/filter.h"
#include "services/api-server/store/history.h"

namespace pinnace::api_server {

// One watch's place in the history of one kind. If its filter has an index, it visits only the
// changes that it is told of; otherwise it visits all.
class Feed {
 public:
  // Starts after `after`, which is not below the history's floor.
  Feed(Filter filter, const History& history, Revision after);

  const Filter& filter() const { return filter_; }
  bool indexed() const { return !filter_.index().values.empty(); }
  void Tell(History::Position position);

  // Whether a change that it has yet to visit has been forgotten.
  bool FellBehind() const;
  // How many it has yet to visit.
  size_t Backlog() const { return indexed() ? told_.size() : history_->end() - next_; }
  // The next change to visit, or null.
  const Change* Peek() const;
  void Pop();

 private:
  History::Position Next() const;

  Filter filter_;
  const History* history_;
  History::Position next_;
  std::deque<History::Position> told_;
};

// How far one watch has got: first through the state that it began with, then through its feeds,
// merged in revision order.
class WatchCursor {
 public:
  // `state`, if the watch asked for it, is as of `start`. The feeds begin after `start`.
  WatchCursor(std::optional<std::vector<ObjectPtr>> state, Revision start, std::vector<Feed> feeds);

  std::vector<Feed>& feeds() { return feeds_; }
  bool FellBehind() const;
  // Moves past as many events as fit in a batch. `now` is the store's revision.
  WatchBatch Advance(Revision now);

 private:
  WatchBatch AdvanceThroughState();
  Feed* EarliestFeed();

  std::optional<std::vector<ObjectPtr>> state_;  // Absent once it has all been sent.
  size_t state_sent_ = 0;
  const Revision start_;
  std::vector<Feed> feeds_;
};

}  // namespace pinnace::api_server
