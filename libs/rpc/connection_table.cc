#include "libs/rpc/connection_table.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace pinnace {
namespace {

// The part of the limit that MakeRoom() frees beyond what one more connection needs.
constexpr size_t kHeadroomPercent = 2;
// Users are refused once this part of the limit is held. The remainder is kept for components.
constexpr size_t kMaxHeldPercentForUsers = 90;

}  // namespace

ConnectionTable::Room ConnectionTable::MakeRoom(size_t limit) {
  const std::lock_guard lock(mutex_);
  limit_ = limit;
  if (by_descriptor_.size() < limit) return Room::kFree;

  for (auto entry = by_descriptor_.begin(); entry != by_descriptor_.end();) {
    if (entry->second->socket->IsOpen()) {
      ++entry;
    } else {
      entry = Forget(entry);
    }
  }
  if (by_descriptor_.size() < limit) return Room::kFree;

  size_t closing = 0;
  std::vector<Entry*> idle;
  for (const auto& [descriptor, entry] : by_descriptor_) {
    if (entry->closing) {
      ++closing;
    } else if (entry->holds == 0) {
      idle.push_back(entry.get());
    }
  }
  // Looking at every socket is slow, so one look makes more room than is needed now.
  const size_t needed = by_descriptor_.size() - limit + 1;
  const size_t headroom = limit * kHeadroomPercent / 100;
  std::ranges::sort(idle, {}, &Entry::last_use);
  for (Entry* entry : idle) {
    if (closing >= needed + headroom) break;
    entry->socket->Disconnect();
    entry->closing = true;
    ++closing;
  }
  return closing > 0 ? Room::kSoon : Room::kNone;
}

void ConnectionTable::Add(int descriptor, std::string peer, std::unique_ptr<PeerSocket> socket) {
  const std::lock_guard lock(mutex_);
  if (const auto former = by_descriptor_.find(descriptor); former != by_descriptor_.end()) {
    Forget(former);
  }
  const auto entry =
      std::make_shared<Entry>(Entry{.peer = std::move(peer), .socket = std::move(socket)});
  Touch(*entry);
  by_descriptor_[descriptor] = entry;
  by_peer_[entry->peer] = entry;
}

std::optional<Handle> ConnectionTable::Hold(const std::string& peer, Caller caller) {
  const std::lock_guard lock(mutex_);
  const auto found = by_peer_.find(peer);
  if (found == by_peer_.end()) return Handle();  // The connection has closed already.
  const std::shared_ptr<Entry>& entry = found->second;
  Touch(*entry);
  if (entry->holds == 0) {
    const size_t max_held_for_users = limit_ * kMaxHeldPercentForUsers / 100;
    if (caller == Caller::kUser && held_ >= max_held_for_users) return std::nullopt;
    ++held_;
  }
  ++entry->holds;
  return Handle([this, entry] { Release(*entry); });
}

void ConnectionTable::Release(Entry& entry) {
  const std::lock_guard lock(mutex_);
  Touch(entry);
  --entry.holds;
  if (entry.holds == 0) --held_;
}

void ConnectionTable::Touch(Entry& entry) {
  ++use_counter_;
  entry.last_use = use_counter_;
}

ConnectionTable::Entries::iterator ConnectionTable::Forget(Entries::iterator entry) {
  // The peer may have connected again from the same port.
  const auto by_peer = by_peer_.find(entry->second->peer);
  if (by_peer != by_peer_.end() && by_peer->second == entry->second) by_peer_.erase(by_peer);
  return by_descriptor_.erase(entry);
}

}  // namespace pinnace
