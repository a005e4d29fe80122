#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include <absl/container/flat_hash_map.h>

#include "libs/base/executor.h"

namespace pinnace {

// A socket that gRPC owns, and may close at any time without saying so.
class PeerSocket {
 public:
  virtual ~PeerSocket() = default;

  virtual bool IsOpen() const = 0;
  // Makes gRPC close it, which takes a moment.
  virtual void Disconnect() = 0;
};

// A gRPC server's connections, and the choice of those that make way at its limit.
//
// A connection is held while it has an authenticated call, and is then never disconnected. Of the
// others, the one that was used longest ago goes first. Users may hold nine tenths of the limit,
// so a component can always get in, however many users there are and whatever they do.
//
// Any thread may call it.
class ConnectionTable {
 public:
  enum class Room {
    kFree,
    kSoon,  // Some connections are closing. Ask again in a moment.
    kNone,  // Every connection is held.
  };
  enum class Caller { kUser, kComponent };

  // Whether there is room for one more. If there is not, it disconnects some.
  Room MakeRoom(size_t limit);
  // A connection that had the same descriptor has been closed, and is forgotten.
  void Add(int descriptor, std::string peer, std::unique_ptr<PeerSocket> socket);

  // Holds the connection from `peer` until the handle is dropped, which must be before the table
  // is. Nothing if users hold their whole share already.
  std::optional<Handle> Hold(const std::string& peer, Caller caller);

 private:
  struct Entry {
    std::string peer;
    std::unique_ptr<PeerSocket> socket;
    uint64_t last_use = 0;
    int holds = 0;
    bool closing = false;
  };
  using Entries = std::map<int, std::shared_ptr<Entry>>;

  Entries::iterator Forget(Entries::iterator entry);
  void Release(Entry& entry);

  std::mutex mutex_;
  Entries by_descriptor_;  // It includes those that have closed since the table was last full.
  absl::flat_hash_map<std::string, std::shared_ptr<Entry>> by_peer_;
  size_t limit_ = 0;  // As MakeRoom() was last told.
  size_t held_ = 0;   // The entries that have any holds.
  uint64_t uses_ = 0;
};

}  // namespace pinnace
