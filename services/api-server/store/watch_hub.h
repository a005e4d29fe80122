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
#include "libs/client/client.h"
#include "services/api-server/store/reading.h"
#include "services/api-server/store/store.h"
#include "services/api-server/store/watch_cursor.h"

namespace pinnace::api_server {

// The open watches, and the history that they read.
//
// Each kind has its own history, so that leases cannot flush out pods. It is bounded in bytes and
// in age, but always holds the whole of the last commit. Watches are indexed by kind and by
// Filter::index(), so a change costs nothing for the watchers of other nodes, labels or namespaces.
class WatchHub {
 public:
  static constexpr absl::Duration kProgressPeriod = absl::Seconds(10);
  static constexpr absl::Duration kHistoryAge = absl::Minutes(5);

  WatchHub(Environment env, const Store& store, size_t history_bytes);

  // What the store's listener hears.
  void OnLoaded(ClusterInfo cluster, const std::vector<Change>& recent);
  void EndAll(const absl::Status& why);
  void OnChanges(const std::vector<Change>& changes);

  // If `request` is an error or cannot be served, the watch ends at once.
  std::unique_ptr<WatchStream> Open(std::string owner, const absl::StatusOr<WatchRequest>& request,
                                    WatchHandler handler);
  // Makes that owner's watches report the present revision, even if they have no events.
  void ReportProgress(const std::string& owner);

  const History& history(const Kind& kind) const { return topics_[kind.number].history; }

 private:
  class Stream;
  using WatcherId = uint64_t;

  struct Watcher {
    WatcherId id = 0;
    std::string owner;
    WatchHandler handler;
    std::optional<WatchCursor> cursor;  // Present while it is subscribed.
    absl::Status end;                   // Why it is not.
    bool greeted = false;               // It has had its first batch.
    bool may_send = true;
    bool woken = false;
    Revision reported = 0;
    Revision to_report = 0;
  };
  struct Subscriber {
    Watcher* watcher;
    Feed* feed;
  };
  struct Topic {
    History history;
    std::vector<Subscriber> to_all;
    // By the index's name, and then by value.
    absl::flat_hash_map<std::string, absl::flat_hash_map<std::string, std::vector<Subscriber>>>
        indexed;
  };

  absl::Status Start(Watcher& watcher, const WatchRequest& request);
  absl::Status CheckResumable(const WatchRequest& request) const;
  void Subscribe(Watcher& watcher);
  void Unsubscribe(Watcher& watcher);
  void TellWatchersOf(Topic& topic, const Object& object);
  void Tell(Topic& topic, absl::string_view index, absl::string_view value);
  size_t Backlog() const;

  void Next(WatcherId id);
  void Cancel(WatcherId id);
  void End(Watcher& watcher, absl::Status why);
  void AskForProgress(Watcher& watcher);
  void Wake(Watcher& watcher);
  void ServeWoken();
  void Serve(Watcher& watcher);
  void Tick();

  Environment env_;
  const Store& store_;
  const size_t history_bytes_;
  ClusterInfo cluster_;

  std::vector<Topic> topics_;  // By the kind's number.
  std::map<WatcherId, std::shared_ptr<Watcher>> watchers_;
  absl::flat_hash_map<std::string, std::vector<Watcher*>> by_owner_;
  WatcherId last_id_ = 0;
  std::vector<WatcherId> woken_;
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
