#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>

#include <absl/container/btree_set.h>
#include <absl/time/time.h>

#include "libs/client/write.h"
#include "libs/object/object.h"

// The pod collector's decisions, kept apart from its watches and timers.
namespace pinnace::controller_manager {

// The pods that have ended, up to a limit. Beyond the limit, evicted pods are pushed out first, and
// then the oldest.
class EndedPods {
 public:
  explicit EndedPods(size_t limit) : limit_(limit) {}

  // Adds a pod. If that exceeds the limit, removes one pod and returns its key.
  std::optional<ObjectKey> Add(const Object& pod);
  void Remove(const Object& pod);

 private:
  // The lowest entry is the first to be pushed out.
  struct Entry {
    bool not_evicted = false;
    int64_t created_seconds = 0;
    ObjectKey key;

    friend auto operator<=>(const Entry&, const Entry&) = default;
  };

  static Entry EntryOf(const Object& pod);

  size_t limit_;
  absl::btree_set<Entry> pods_;
};

// Returns whether the node is not ready, and has the out-of-service taint.
bool IsOutOfService(const Object& node);

// What the collector knows about a pod that the pod itself does not show.
struct PodCircumstances {
  bool node_out_of_service = false;
  bool node_gone = false;  // Whether the node has been missing for too long to be expected back.
  bool surplus = false;    // Whether EndedPods has pushed the pod out.
};

// Returns the next write for a pod that no node's agent will ever remove, and nothing for any other
// pod. The pod is first marked Failed, so that whoever holds a finalizer on it sees that it has
// ended. It is then deleted with no grace period.
std::optional<Write> PlanCollection(const Object& pod, const PodCircumstances& circumstances,
                                    absl::Time now);

}  // namespace pinnace::controller_manager
