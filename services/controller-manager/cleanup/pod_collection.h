#pragma once

#include <cstddef>
#include <optional>
#include <tuple>

#include <absl/container/btree_set.h>
#include <absl/time/time.h>

#include "libs/client/write.h"
#include "libs/object/object.h"

// What the pod collector decides.
namespace pinnace::controller_manager {

// The pods that have ended, up to a limit. Beyond it, evicted pods go first, and then the oldest.
class EndedPods {
 public:
  explicit EndedPods(size_t limit) : limit_(limit) {}

  // Returns the pod that this pushes over the limit, which is then no longer held.
  std::optional<ObjectKey> Add(const Object& pod);
  void Remove(const Object& pod);

 private:
  using Entry = std::tuple<bool, absl::Time, ObjectKey>;
  static Entry EntryOf(const Object& pod);

  size_t limit_;
  absl::btree_set<Entry> pods_;
};

// Whether the node is not ready, and is tainted out-of-service.
bool IsOutOfService(const Object& node);

// What the pod alone does not show.
struct PodCircumstances {
  bool node_out_of_service = false;
  bool node_gone = false;  // For so long that it is not expected back.
  bool surplus = false;    // EndedPods has pushed it out.
};

// The next write for a pod that no agent will ever see off, or nothing for any other. The pod is
// marked Failed, so that whoever holds a finalizer on it sees that it ended, and is then deleted
// with no grace.
std::optional<Write> PlanCollection(const Object& pod, const PodCircumstances& circumstances,
                                    absl::Time now);

}  // namespace pinnace::controller_manager
