#include "libs/client/informer.h"

#include <algorithm>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/base/backoff.h"
#include "libs/base/log.h"

namespace pinnace {
namespace {

// The back-off is short, because a node has only a few seconds to be heard from once the api-server
// is back.
constexpr Backoff kReconnect{absl::Milliseconds(5), absl::Milliseconds(200)};

}  // namespace

Informer::Informer(Environment env, Client& client) : env_(env), client_(client) {}

void Informer::Follow(Selection selection) {
  Followed& followed = FollowedKind(*selection.kind);
  followed.selection = std::move(selection);
}

void Informer::OnChange(const Kind& kind, ChangeHandler handler) {
  FollowedKind(kind).handlers.push_back(std::move(handler));
}

void Informer::OnConnectionChange(Task handler) {
  connection_handlers_.push_back(std::move(handler));
}

void Informer::Start() { Connect(); }

const ObjectTable& Informer::cache(const Kind& kind) const {
  const auto found = followed_.find(kind.number);
  if (found == followed_.end()) Die(absl::StrCat("the informer does not follow ", kind.plural));
  return found->second.cache;
}

void Informer::WhenAt(Revision revision, Task task) {
  if (revision <= revision_) {
    task();
  } else {
    waiters_.emplace(revision, std::move(task));
  }
}

Informer::Followed& Informer::FollowedKind(const Kind& kind) {
  Followed& followed = followed_[kind.number];
  followed.selection.kind = &kind;
  return followed;
}

void Informer::Connect() {
  WatchRequest request;
  for (const auto& [number, followed] : followed_) request.selections.push_back(followed.selection);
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
  // The new state by kind number, for finding the cached objects that are gone. A kind with nothing
  // cached can have lost nothing, and is left out.
  std::map<int, ObjectTable> present;
  for (const ObjectPtr& object : state) {
    if (!cache(object->kind()).empty()) present[object->kind().number].Put(object);
  }
  for (auto& [number, followed] : followed_) {
    std::vector<ObjectPtr> gone;
    for (const auto& [key, object] : followed.cache) {
      if (present[number].Find(key) == nullptr) gone.push_back(object);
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
  Followed& followed = FollowedKind(object->kind());
  const ObjectPtr& namesake = followed.cache.Find(object->ns(), object->name());
  if (namesake != nullptr && namesake->uid() != object->uid()) {
    // Handlers see a replacement as a removal, and then an addition.
    Remove(*object);
  }
  const ObjectPtr before = followed.cache.Put(object);
  for (ChangeHandler& handler : followed.handlers) handler(before, object);
}

void Informer::Remove(const Object& object) {
  Followed& followed = FollowedKind(object.kind());
  const ObjectPtr before = followed.cache.Remove(object.ns(), object.name());
  if (before == nullptr) return;
  for (ChangeHandler& handler : followed.handlers) handler(before, nullptr);
}

void Informer::SetConnected(bool connected) {
  if (connected == connected_) return;
  connected_ = connected;
  if (connected) Log(LogLevel::kInfo, "watching the api-server from revision ", revision_);
  for (Task& handler : connection_handlers_) handler();
}

}  // namespace pinnace
