#include "libs/client/informer.h"

#include <algorithm>
#include <utility>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_cat.h>

#include "libs/base/backoff.h"
#include "libs/base/log.h"
#include "libs/object/blank_selector.h"

namespace pinnace {
namespace {

// The back-off is short, because a node has only a few seconds to be heard from once the api-server
// is back.
constexpr Backoff kReconnect{absl::Milliseconds(5), absl::Milliseconds(200)};

}  // namespace

Informer::Informer(Environment env, Client& client) : env_(env), client_(client) {}

void Informer::Follow(Selection selection) {
  Followed& followed = FollowByName(*selection.kind);
  followed.selection = std::move(selection);
}

void Informer::OnChange(const Kind& kind, ChangeHandler handler) {
  FollowByName(kind).handlers.push_back(std::move(handler));
}

void Informer::OnChangeOfOtherKinds(ChangeHandler handler) {
  other_kinds_handlers_.push_back(std::move(handler));
}

void Informer::Ignore(const Kind& kind) {
  Follow({.kind = &kind, .field_selector = kSelectNothing});
}

void Informer::OnConnectionChange(Task handler) {
  connection_handlers_.push_back(std::move(handler));
}

void Informer::Start() { Connect(); }

const ObjectTable& Informer::cache(const Kind& kind) const {
  const auto found = followed_.find(&kind);
  if (found != followed_.end()) return found->second.cache;
  if (other_kinds_handlers_.empty()) {
    Die(absl::StrCat("the informer does not follow ", kind.plural));
  }
  static const auto* const no_objects = new ObjectTable;
  return *no_objects;
}

void Informer::WhenAt(Revision revision, Task task) {
  if (revision <= revision_) {
    task();
  } else {
    waiters_.emplace(revision, std::move(task));
  }
}

Informer::Followed& Informer::FollowByName(const Kind& kind) {
  Followed& followed = followed_[&kind];
  if (!followed.selection) followed.selection = {.kind = &kind};
  return followed;
}

std::vector<const Kind*> Informer::SortedKinds() const {
  std::vector<const Kind*> kinds;
  kinds.reserve(followed_.size());
  for (const auto& [kind, followed] : followed_) kinds.push_back(kind);
  std::ranges::sort(kinds, KindOrder());
  return kinds;
}

void Informer::Connect() {
  WatchRequest request;
  for (const Kind* kind : SortedKinds()) {
    const std::optional<Selection>& selection = followed_.at(kind).selection;
    if (selection) request.selections.push_back(*selection);
  }
  if (!other_kinds_handlers_.empty()) request.selections.push_back({.kind = nullptr});
  if (resumable_) {
    request.after = revision_;
    request.cluster_id = cluster_.id;
  }
  watch_ = client_.Watch(std::move(request),
                         {.on_batch = [this](WatchBatch batch) { OnBatch(std::move(batch)); },
                          .on_end = [this](const absl::Status& status) { OnEnd(status); }});
}

void Informer::OnBatch(WatchBatch batch) {
  if (batch.cluster) cluster_ = *std::move(batch.cluster);
  std::multimap<Revision, Task> relist_waiters;
  if (resumable_) {
    for (const WatchEvent& event : batch.events) {
      if (event.type == WatchEvent::Type::kDeleted) {
        Remove(*event.object);
      } else {
        Put(event.object);
      }
    }
  } else {
    for (WatchEvent& event : batch.events) incoming_state_.push_back(std::move(event.object));
    if (batch.revision == 0) return;
    ReplaceState();
    resumable_ = true;
    relist_waiters.swap(relist_waiters_);
  }
  revision_ = batch.revision;
  failures_ = 0;
  for (auto& [revision, task] : relist_waiters) task();
  while (!waiters_.empty() && waiters_.begin()->first <= revision_) {
    auto waiter = waiters_.extract(waiters_.begin());
    Task& task = waiter.mapped();
    task();
  }
  SetConnected(true);
}

void Informer::OnEnd(const absl::Status& status) {
  if (absl::IsOutOfRange(status)) {
    resumable_ = false;
    relist_waiters_.merge(waiters_);
  }
  incoming_state_.clear();
  // A component may well start before its api-server, so only a lasting failure is logged.
  constexpr int kFailuresWorthLogging = 10;
  if (connected_ || failures_ == kFailuresWorthLogging) {
    Log(LogLevel::kWarning, "no watch on the api-server: ", status.message());
  }
  SetConnected(false);
  ++failures_;
  retry_ = env_.executor.RunAfter(kReconnect.After(failures_), [this] { Connect(); });
}

void Informer::ReplaceState() {
  std::vector<ObjectPtr> state = std::exchange(incoming_state_, {});
  // The new state by kind, for finding the cached objects that are gone. A kind with nothing
  // cached can have lost nothing, and is left out.
  absl::flat_hash_map<const Kind*, ObjectTable> present;
  for (const ObjectPtr& object : state) {
    // A custom kind that is defined anew may come back as a Kind that was never followed.
    if (!followed_[&object->kind()].cache.empty()) present[&object->kind()].Put(object);
  }
  for (const Kind* kind : SortedKinds()) {
    const ObjectTable& remaining = present[kind];
    std::vector<ObjectPtr> gone;
    for (const auto& [key, object] : cache(*kind)) {
      if (remaining.Find(key) == nullptr) gone.push_back(object);
    }
    for (const ObjectPtr& object : gone) Remove(*object);
  }
  std::ranges::sort(state, {}, &Object::revision);
  for (const ObjectPtr& object : state) {
    const ObjectPtr& known = cache(object->kind()).Find(object->ns(), object->name());
    if (known == nullptr || known->bytes() != object->bytes()) Put(object);
  }
}

void Informer::Put(const ObjectPtr& object) {
  Followed& followed = followed_[&object->kind()];
  const ObjectPtr& namesake = followed.cache.Find(object->ns(), object->name());
  if (namesake != nullptr && namesake->uid() != object->uid()) {
    // Handlers see a replacement as a removal, and then an addition.
    Remove(*object);
  }
  const ObjectPtr before = followed.cache.Put(object);
  Notify(followed, before, object);
}

void Informer::Remove(const Object& object) {
  Followed& followed = followed_[&object.kind()];
  const ObjectPtr before = followed.cache.Remove(object.ns(), object.name());
  if (before != nullptr) Notify(followed, before, nullptr);
}

void Informer::Notify(Followed& followed, const ObjectPtr& before, const ObjectPtr& after) {
  auto& handlers = followed.selection ? followed.handlers : other_kinds_handlers_;
  for (ChangeHandler& handler : handlers) handler(before, after);
}

void Informer::SetConnected(bool connected) {
  if (connected == connected_) return;
  connected_ = connected;
  if (connected) Log(LogLevel::kInfo, "watching the api-server from revision ", revision_);
  for (Task& handler : connection_handlers_) handler();
}

}  // namespace pinnace
