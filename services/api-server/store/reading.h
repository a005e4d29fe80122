#pragma once

#include <cstddef>
#include <cstdint>

#include "libs/client/client.h"

// What a front needs to know of lists and watches, beyond what a Client shows.
namespace pinnace::api_server {

// The most that a page or a watch batch holds, unless it is a single larger object. Each object
// counts with an allowance for its framing, so the message that carries them stays under 1 MiB.
inline constexpr size_t kMaxBatchBytes = 1000 * 1000;
inline size_t FramedSize(const Object& object) { return object.bytes().size() + 32; }

// As a page's cap in bytes: only the request's limit ends it.
inline constexpr size_t kUnboundedPage = SIZE_MAX;

struct CountedPage : ListPage {
  int64_t remaining = 0;  // The objects on later pages.
};

// An open watch: a cursor into the store's history. The first batch comes unasked, and each later
// one only after Next(), so a slow reader costs no memory. One that falls off the end of the
// history is ended as "too old"; the end may come at any time, without Next().
//
// Handlers run as tasks, never from inside a call. Destroying this cancels the watch, which is
// safe from inside a handler, and after the registry is gone.
class WatchStream {
 public:
  virtual ~WatchStream() = default;

  // Says that the last batch has been sent. May be called from inside on_batch.
  virtual void Next() = 0;
};

}  // namespace pinnace::api_server
