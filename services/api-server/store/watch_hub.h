#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "libs/base/environment.h"
#include "libs/base/lifetime.h"
#include "libs/catalog/catalog.h"
#include "libs/client/client.h"
#include "libs/object/kind_map.h"
#include "services/api-server/store/reading.h"
#include "services/api-server/store/store.h"
#include "services/api-server/store/watch_cursor.h"

namespace pinnace::api_server {

// The open watches, and the history that they read.
//
// Each kind has its own history, so that leases cannot flush out pods. A history is bounded in
// bytes and in age, but always holds the whole of the last commit. Watches are indexed by kind and
// by Filter::index(), so a change costs nothing for the watchers of other nodes, labels or
// namespaces.
//
// The changes to custom objects also share one history, which a watch of all kinds reads. So such a
// watch takes in kinds that are defined later, and costs no more with many of them.
//
// A change only wakes its watchers. One posted task then serves all that were woken, so no handler
// runs from inside a call to the hub.
class WatchHub {
 public:
  // How often every watch is told the store's revision, if that has moved.
  static constexpr absl::Duration kProgressPeriod = absl::Seconds(10);
  // After custom objects have woken the watches of all kinds, they do not do so again for this
  // long. The controller-manager has such a watch, and a batch for each write would add a quarter
  // to its cost.
  static constexpr absl::Duration kAllKindsPause = absl::Milliseconds(10);
  static constexpr absl::Duration kHistoryAge = absl::Minutes(5);

  // `catalog` must outlive the hub, and show the durable definitions before OnChanges() does.
  WatchHub(Environment env, const Catalog& catalog, const Store& store, size_t history_bytes);

  // The store's listener forwards OnLoaded() and OnChanges() to the hub.
  void OnLoaded(ClusterInfo cluster, const std::vector<Change>& recent);
  void OnChanges(const std::vector<Change>& changes);

  // Opens a watch. If `request` is an error or cannot be served, the watch ends at once.
  std::unique_ptr<WatchStream> Open(std::string owner, const absl::StatusOr<WatchRequest>& request,
                                    WatchHandler handler);
  // Makes that owner's watches report the present revision, even if they have no events.
  void ReportProgress(const std::string& owner);
  // Ends every open watch with the error `why`.
  void EndAll(const absl::Status& why);

  const History& history(const Kind& kind) { return TopicOf(&kind).history; }

 private:
  class Stream;
  using WatcherId = uint64_t;

  // One open watch. It is live, with a cursor and an OK `end`, or else it is ending, with no cursor
  // and an error that its handler has yet to be given.
  struct Watcher {
    WatcherId id = 0;
    std::string owner;
    WatchHandler handler;
    // The watch's place. While it has one, `topics_` and `by_owner_` point to the watcher.
    std::optional<WatchCursor> cursor;
    absl::Status end;
    // If this is an error, the watch ends with it once it has been sent all of its events.
    absl::Status end_when_drained;

    // Whether the first batch has been sent. That batch is sent even if it is empty, and carries
    // the ClusterInfo.
    bool sent_first_batch = false;
    // Whether the reader is ready for a batch. Sending one clears this, and Next() sets it.
    bool may_send = true;
    // Whether the id is in `woken_`, so that the watcher is about to be served.
    bool woken = false;
    // The revision that the last batch reported.
    Revision reported_revision = 0;
    // While this is above `reported_revision`, a batch is sent even if it has no events.
    Revision revision_to_report = 0;
  };

  // A live watcher's interest in one kind.
  struct Subscriber {
    Watcher* watcher;
    Feed* feed;
  };
  using SubscribersByValue = absl::flat_hash_map<std::string, std::vector<Subscriber>>;

  // One kind's history, and the watchers of that kind.
  struct Topic {
    IndexedField indexed_field;
    History history;
    std::vector<Subscriber> unindexed;  // The subscribers that visit every change.
    // The other subscribers, by the name of their index. No map or list in it is empty.
    absl::flat_hash_map<std::string, SubscribersByValue> indexed;
  };

  // Returns the topic of a kind, or for null, the one that all custom kinds share.
  Topic& TopicOf(const Kind* kind);
  // Adds a change to the topic's history, and wakes its indexed watchers. `touched` are the topics
  // that the same commit has changed so far.
  void Publish(const Change& change, Topic& topic, std::vector<Topic*>& touched);
  // Wakes the subscribers of `all_custom_`, now or at the end of the present pause.
  void WakeWatchersOfAllKinds();
  // Has each watch end, after its last event, if the catalog no longer serves one of its kinds.
  void EndWatchesNoLongerServed();

  // Gives the watcher its cursor and subscribes it, or returns why the watch cannot be served.
  absl::Status Start(Watcher& watcher, const WatchRequest& request);
  absl::Status CheckResumable(const WatchRequest& request, const std::vector<Filter>& filters);
  // Returns the objects that `filter` selects now.
  std::vector<ObjectPtr> SelectNow(const Filter& filter) const;
  void Subscribe(Watcher& watcher);
  void Unsubscribe(Watcher& watcher);
  // Enqueues the topic's newest change for the indexed subscribers that `object` may match.
  void NotifyIndexed(Topic& topic, const Object& object);
  // Enqueues the topic's newest change for the subscribers to one value of one index.
  void NotifySubscribersTo(Topic& topic, absl::string_view index, absl::string_view value);
  // Returns how many changes all watches together have yet to visit.
  size_t Backlog() const;

  void Next(WatcherId id);
  void Cancel(WatcherId id);
  void End(Watcher& watcher, absl::Status why);
  void AskForProgress(Watcher& watcher);
  void Wake(Watcher& watcher);
  void ServeWoken();
  // Gives the watcher's handler its end or its next batch, if either is due.
  void Serve(Watcher& watcher);
  // Runs every kProgressPeriod, to report progress and to forget old history.
  void Tick();

  Environment env_;
  const Catalog& catalog_;
  const Store& store_;
  const size_t history_bytes_;
  ClusterInfo cluster_;

  KindMap<Topic> topics_;  // A custom kind gets its entry when it is first changed or read.
  Topic all_custom_;
  std::optional<Timer> all_kinds_pause_;  // Present during a pause.
  bool changed_during_pause_ = false;
  Revision loaded_floor_ = 0;  // No change is known from before this revision.
  std::map<WatcherId, std::shared_ptr<Watcher>> watchers_;
  absl::flat_hash_map<std::string, std::vector<Watcher*>> by_owner_;  // Only the live watchers.
  WatcherId last_id_ = 0;
  std::vector<WatcherId> woken_;  // While this is not empty, a ServeWoken() is posted.
  // The store's revision at each tick of the last kHistoryAge, oldest first.
  std::deque<Revision> revision_at_tick_;
  Timer tick_;
  const Handle open_gauge_ =
      env_.metrics.NewGauge({"watches", "Open watches."}, [this] { return watchers_.size(); });
  const Handle backlog_gauge_ = env_.metrics.NewGauge(
      {"watch_backlog", "Changes that open watches have yet to be sent, summed."},
      [this] { return Backlog(); });
  Lifetime lifetime_;
};

}  // namespace pinnace::api_server
