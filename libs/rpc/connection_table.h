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
  // Makes gRPC close the socket, which takes a moment.
  virtual void Disconnect() = 0;
};

// Tracks a gRPC server's connections, and chooses which to disconnect when it is at its limit.
//
// A connection is held while it has an authenticated call, and is then never disconnected. Of the
// others, the one that was used longest ago goes first. Users are refused once nine tenths of the
// limit are held, by anyone, so a component can always get in, however many users there are and
// whatever they do.
//
// Any thread may use a ConnectionTable.
class ConnectionTable {
 public:
  enum class Room {
    kFree,
    kSoon,  // Some connections are closing. Ask again in a moment.
    kNone,  // Every connection is held.
  };
  enum class Caller { kUser, kComponent };

  // Returns whether there is room for one more connection. If there is not, disconnects idle ones.
  Room MakeRoom(size_t limit);
  // Adds a connection. An earlier one with the same descriptor must have closed, and is forgotten.
  void Add(int descriptor, std::string peer, std::unique_ptr<PeerSocket> socket);

  // Holds the connection from `peer` until the handle is dropped, which must be before the table
  // is. Returns nothing if the caller is a user, the connection is not held yet, and nine tenths of
  // the limit are held already.
  std::optional<Handle> Hold(const std::string& peer, Caller caller);

 private:
  struct Entry {
    std::string peer;
    std::unique_ptr<PeerSocket> socket;
    uint64_t last_use = 0;  // The value of `use_counter_` when the connection was last used.
    int holds = 0;
    bool closing = false;  // Whether Disconnect() has been called on the socket.
  };
  using Entries = std::map<int, std::shared_ptr<Entry>>;

  // Marks `entry` as the most recently used.
  void Touch(Entry& entry);
  // Removes `entry`, and returns the entry after it.
  Entries::iterator Forget(Entries::iterator entry);
  void Release(Entry& entry);

  std::mutex mutex_;  // Guards the members below, and every Entry.
  // All connections. One that has closed stays here until the table is next full.
  Entries by_descriptor_;
  absl::flat_hash_map<std::string, std::shared_ptr<Entry>> by_peer_;
  size_t limit_ = 0;  // The limit that MakeRoom() was last given.
  size_t held_ = 0;   // How many entries have any holds.
  uint64_t use_counter_ = 0;
};

}  // namespace pinnace
