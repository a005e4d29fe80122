#include "services/api-server/store/watch_hub.h"

#include <iterator>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/object/errors.h"
#include "services/api-server/store/watch_filters.h"

namespace pinnace::api_server {
namespace {

// Erases what matches `predicate` from the list under `key`, and then the list itself if it is
// empty.
template <typename Map, typename Predicate>
void EraseFrom(Map& lists, const std::string& key, Predicate predicate) {
  const auto list = lists.find(key);
  std::erase_if(list->second, predicate);
  if (list->second.empty()) lists.erase(list);
}

}  // namespace

// The reader's handle on a watch. It may outlive the hub.
class WatchHub::Stream final : public WatchStream {
 public:
  Stream(WatchHub& hub, WatcherId id)
      : next_(hub.lifetime_.Guard([&hub, id] { hub.Next(id); })),
        cancel_(hub.lifetime_.Guard([&hub, id] { hub.Cancel(id); })) {}

  void Next() override { next_(); }

 private:
  Task next_;
  Handle cancel_;
};

WatchHub::WatchHub(Environment env, const Catalog& catalog, const Store& store,
                   size_t history_bytes)
    : env_(env), catalog_(catalog), store_(store), history_bytes_(history_bytes) {
  for (const Kind* kind : catalog.built_in_kinds()) {
    topics_[*kind].indexed_field = catalog.StorageVersionOf(*kind).indexed_field;
  }
}

WatchHub::Topic& WatchHub::TopicOf(const Kind* kind) {
  if (kind == nullptr) return all_custom_;
  if (Topic* topic = topics_.Find(*kind)) return *topic;
  Topic& topic = topics_[*kind];
  topic.history.Reset(loaded_floor_);
  return topic;
}

void WatchHub::OnLoaded(ClusterInfo cluster, const std::vector<Change>& recent) {
  cluster_ = std::move(cluster);
  loaded_floor_ = recent.empty() ? store_.revision() : recent.front().revision() - 1;
  for (auto& [kind, topic] : topics_) topic.history.Reset(loaded_floor_);
  all_custom_.history.Reset(loaded_floor_);
  OnChanges(recent);
  revision_at_tick_.clear();
  Tick();
}

void WatchHub::EndAll(const absl::Status& why) {
  for (const auto& [id, watcher] : watchers_) {
    if (watcher->cursor) End(*watcher, why);
  }
}

void WatchHub::OnChanges(const std::vector<Change>& changes) {
  std::vector<Topic*> touched;
  for (const Change& change : changes) {
    const Kind& kind = change.object->kind();
    Publish(change, TopicOf(&kind), touched);
    if (kind.custom()) Publish(change, all_custom_, touched);
  }
  for (const Topic* topic : touched) {
    if (topic == &all_custom_) {
      WakeWatchersOfAllKinds();
    } else {
      for (const Subscriber& subscriber : topic->unindexed) Wake(*subscriber.watcher);
    }
  }
  if (absl::c_linear_search(touched, &TopicOf(&kinds::kCustomResourceDefinition))) {
    EndWatchesNoLongerServed();
  }
}

void WatchHub::Publish(const Change& change, Topic& topic, std::vector<Topic*>& touched) {
  if (!absl::c_linear_search(touched, &topic)) {
    touched.push_back(&topic);
    // The history shrinks only before a commit's first change, so it holds the whole commit.
    topic.history.ShrinkTo(history_bytes_);
  }
  topic.history.Append(change);
  if (topic.indexed.empty()) return;
  NotifyIndexed(topic, *change.object);
  if (change.before) NotifyIndexed(topic, *change.before);
}

void WatchHub::WakeWatchersOfAllKinds() {
  changed_during_pause_ = all_kinds_pause_.has_value();
  if (changed_during_pause_) return;
  for (const Subscriber& subscriber : all_custom_.unindexed) Wake(*subscriber.watcher);
  all_kinds_pause_ = env_.executor.RunAfter(kAllKindsPause, [this] {
    all_kinds_pause_.reset();
    if (changed_during_pause_) WakeWatchersOfAllKinds();
  });
}

void WatchHub::EndWatchesNoLongerServed() {
  for (const auto& [id, watcher] : watchers_) {
    if (!watcher->cursor) continue;
    for (const Feed& feed : watcher->cursor->feeds()) {
      if (feed.filter().IsServedBy(catalog_)) continue;
      watcher->end_when_drained = KindNotServedError(*feed.filter().kind());
      Wake(*watcher);
    }
  }
}

void WatchHub::NotifyIndexed(Topic& topic, const Object& object) {
  NotifySubscribersTo(topic, kFieldIndex, topic.indexed_field.ValueIn(object));
  NotifySubscribersTo(topic, kNamespaceIndex, object.ns());
  for (const auto& [key, value] : object.labels()) NotifySubscribersTo(topic, key, value);
}

void WatchHub::NotifySubscribersTo(Topic& topic, absl::string_view index, absl::string_view value) {
  const auto by_value = topic.indexed.find(index);
  if (by_value == topic.indexed.end()) return;
  const auto subscribers = by_value->second.find(value);
  if (subscribers == by_value->second.end()) return;
  for (const auto& [watcher, feed] : subscribers->second) {
    feed->Enqueue(topic.history.end() - 1);
    Wake(*watcher);
  }
}

std::unique_ptr<WatchStream> WatchHub::Open(std::string owner,
                                            const absl::StatusOr<WatchRequest>& request,
                                            WatchHandler handler) {
  const auto watcher = std::make_shared<Watcher>();
  ++last_id_;
  watcher->id = last_id_;
  watcher->owner = std::move(owner);
  watcher->handler = std::move(handler);
  watcher->end = request.ok() ? Start(*watcher, *request) : request.status();
  watchers_[watcher->id] = watcher;
  Wake(*watcher);
  return std::make_unique<Stream>(*this, watcher->id);
}

absl::Status WatchHub::Start(Watcher& watcher, const WatchRequest& request) {
  absl::StatusOr<std::vector<Filter>> filters = ParseWatchFilters(catalog_, request.selections);
  if (!filters.ok()) return filters.status();
  if (absl::Status status = CheckResumable(request, *filters); !status.ok()) return status;

  const Revision start = request.after.value_or(store_.revision());
  std::optional<std::vector<ObjectPtr>> initial_state;
  if (!request.after) initial_state.emplace();
  std::vector<Feed> feeds;
  for (Filter& filter : *filters) {
    if (initial_state) absl::c_move(SelectNow(filter), std::back_inserter(*initial_state));
    const History& history = TopicOf(filter.kind()).history;
    feeds.emplace_back(std::move(filter), history, start);
  }
  watcher.cursor.emplace(std::move(initial_state), start, std::move(feeds));
  Subscribe(watcher);
  return absl::OkStatus();
}

std::vector<ObjectPtr> WatchHub::SelectNow(const Filter& filter) const {
  if (filter.kind() != nullptr) return filter.Select(store_.objects(*filter.kind()));
  std::vector<ObjectPtr> selected;
  for (const auto& [kind, table] : store_.tables()) {
    if (kind.custom()) absl::c_move(filter.Select(table), std::back_inserter(selected));
  }
  return selected;
}

absl::Status WatchHub::CheckResumable(const WatchRequest& request,
                                      const std::vector<Filter>& filters) {
  if (!request.after) return absl::OkStatus();
  const Revision after = *request.after;
  if (!request.cluster_id.empty() && request.cluster_id != cluster_.id) {
    return ExpiredError(
        absl::StrCat("too old resource version: ", after, " is of another cluster"));
  }
  if (after > store_.revision()) {
    return ExpiredError(absl::StrCat("too old resource version: ", after,
                                     " is not of this history, which ends at ", store_.revision()));
  }
  for (const Filter& filter : filters) {
    const Revision floor = TopicOf(filter.kind()).history.floor();
    if (after < floor) {
      return ExpiredError(absl::StrCat("too old resource version: ", after, " (", floor, ")"));
    }
  }
  return absl::OkStatus();
}

void WatchHub::Subscribe(Watcher& watcher) {
  by_owner_[watcher.owner].push_back(&watcher);
  for (Feed& feed : watcher.cursor->feeds()) {
    Topic& topic = TopicOf(feed.filter().kind());
    if (!feed.indexed()) topic.unindexed.push_back({&watcher, &feed});
    const auto& [index, values] = feed.filter().index();
    for (const std::string& value : values) {
      topic.indexed[index][value].push_back({&watcher, &feed});
    }
  }
}

void WatchHub::Unsubscribe(Watcher& watcher) {
  if (!watcher.cursor) return;
  EraseFrom(by_owner_, watcher.owner, [&](const Watcher* owned) { return owned == &watcher; });
  const auto is_of_watcher = [&](const Subscriber& subscriber) {
    return subscriber.watcher == &watcher;
  };
  for (const Feed& feed : watcher.cursor->feeds()) {
    Topic& topic = TopicOf(feed.filter().kind());
    if (!feed.indexed()) {
      std::erase_if(topic.unindexed, is_of_watcher);
      continue;
    }
    const auto& [index, values] = feed.filter().index();
    for (const std::string& value : values) EraseFrom(topic.indexed[index], value, is_of_watcher);
    if (topic.indexed[index].empty()) topic.indexed.erase(index);
  }
  watcher.cursor.reset();
}

void WatchHub::ReportProgress(const std::string& owner) {
  const auto owned = by_owner_.find(owner);
  if (owned == by_owner_.end()) return;
  for (Watcher* watcher : owned->second) AskForProgress(*watcher);
}

void WatchHub::AskForProgress(Watcher& watcher) {
  watcher.revision_to_report = store_.revision();
  if (watcher.revision_to_report > watcher.reported_revision) Wake(watcher);
}

void WatchHub::Next(WatcherId id) {
  const auto entry = watchers_.find(id);
  if (entry == watchers_.end()) return;
  Watcher& watcher = *entry->second;
  watcher.may_send = true;
  if (watcher.reported_revision < store_.revision() || !watcher.end_when_drained.ok()) {
    Wake(watcher);
  }
}

void WatchHub::Cancel(WatcherId id) {
  // The watcher leaves the map before it is destroyed, since destroying its handler may cancel
  // other watches.
  const auto entry = watchers_.extract(id);
  if (!entry.empty()) Unsubscribe(*entry.mapped());
}

void WatchHub::End(Watcher& watcher, absl::Status why) {
  Unsubscribe(watcher);
  watcher.end = std::move(why);
  Wake(watcher);
}

void WatchHub::Wake(Watcher& watcher) {
  if (watcher.woken) return;
  watcher.woken = true;
  if (woken_.empty()) {
    env_.executor.Post(lifetime_.Guard([this] { ServeWoken(); }));
  }
  woken_.push_back(watcher.id);
}

void WatchHub::ServeWoken() {
  const std::vector<WatcherId> woken = std::exchange(woken_, {});
  for (const WatcherId id : woken) {
    const auto entry = watchers_.find(id);
    if (entry == watchers_.end()) continue;
    // This pointer keeps the watcher alive if its handler cancels the watch.
    const std::shared_ptr<Watcher> watcher = entry->second;
    watcher->woken = false;
    Serve(*watcher);
  }
}

void WatchHub::Serve(Watcher& watcher) {
  if (watcher.cursor && watcher.cursor->FellBehind()) {
    watcher.end = ExpiredError("too old resource version: the watch was read too slowly");
  }
  if (!watcher.end.ok()) {
    Cancel(watcher.id);
    watcher.handler.on_end(watcher.end);
    return;
  }
  if (!watcher.may_send) return;

  WatchBatch batch = watcher.cursor->Advance(store_.revision());
  const bool owes_progress = watcher.revision_to_report > watcher.reported_revision;
  const bool is_drained = watcher.sent_first_batch && batch.events.empty();
  if (is_drained && !watcher.end_when_drained.ok()) {
    End(watcher, watcher.end_when_drained);
    return;
  }
  if (is_drained && !owes_progress) return;
  if (!watcher.sent_first_batch) batch.cluster = cluster_;
  watcher.sent_first_batch = true;
  watcher.may_send = false;
  watcher.reported_revision = batch.revision;
  watcher.handler.on_batch(std::move(batch));
}

size_t WatchHub::Backlog() const {
  size_t backlog = 0;
  for (const auto& [id, watcher] : watchers_) {
    if (!watcher->cursor) continue;
    for (const Feed& feed : watcher->cursor->feeds()) backlog += feed.Backlog();
  }
  return backlog;
}

void WatchHub::Tick() {
  for (const auto& [id, watcher] : watchers_) AskForProgress(*watcher);

  revision_at_tick_.push_back(store_.revision());
  if (kProgressPeriod * revision_at_tick_.size() > kHistoryAge) {
    for (auto& [kind, topic] : topics_) topic.history.ForgetUpTo(revision_at_tick_.front());
    all_custom_.history.ForgetUpTo(revision_at_tick_.front());
    revision_at_tick_.pop_front();
  }
  tick_ = env_.executor.RunAfter(kProgressPeriod, [this] { Tick(); });
}

}  // namespace pinnace::api_server
