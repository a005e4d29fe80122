#pragma once

#include <cstddef>
#include <cstdint>

#include "libs/client/client.h"

// What a front needs to know of lists and watches, beyond what a Client shows.
namespace pinnace::api_server {

// The most that a page or a watch batch holds, unless it is a single larger object. Each object
// counts with an allowance for its framing, so the message that carries them stays under 1 MiB.
inline constexpr size_t kMaxBatchBytes = 1000 * 1000;

// Returns how much an object counts towards kMaxBatchBytes.
inline size_t FramedSize(const Object& object) {
  constexpr size_t kFramingBytes = 32;
  return object.bytes().size() + kFramingBytes;
}

// The cap in bytes for a page that only the request's limit is to end.
inline constexpr size_t kUnboundedPage = SIZE_MAX;

// A page of a list, with a count of what follows it.
struct CountedPage : ListPage {
  int64_t remaining = 0;  // How many objects are on later pages.
};

// An open watch, which is a cursor into the store's history. The first batch comes by itself, and
// each later one only after Next(), so a slow reader costs no memory. A watch that falls off the
// end of the history is ended as "too old". The end may come at any time, without Next().
//
// Handlers run as tasks, never from inside a call. Destroying the stream cancels the watch, which
// is safe from inside a handler, and after the registry is gone.
class WatchStream {
 public:
  virtual ~WatchStream() = default;

  // Asks for the next batch, once the previous batch has been sent to the caller. It may be called
  // from inside on_batch.
  virtual void Next() = 0;
};

}  // namespace pinnace::api_server
