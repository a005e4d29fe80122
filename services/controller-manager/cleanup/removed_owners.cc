#include "services/controller-manager/cleanup/removed_owners.h"

namespace pinnace::controller_manager {
namespace {

constexpr absl::Duration kRemovalMemory = absl::Seconds(30);

}  // namespace

void RemovedOwners::Add(const Object& removed) {
  if (by_uid_.empty()) SweepLater();
  by_uid_[removed.uid()] = {.kind = &removed.kind(), .time = env_.clock.Now()};
}

const Kind* RemovedOwners::KindOf(absl::string_view uid) const {
  const auto found = by_uid_.find(uid);
  return found != by_uid_.end() ? found->second.kind : nullptr;
}

void RemovedOwners::SweepLater() {
  sweep_ = env_.executor.RunAfter(kRemovalMemory, [this] { Sweep(); });
}

void RemovedOwners::Sweep() {
  const absl::Time cutoff = env_.clock.Now() - kRemovalMemory;
  absl::erase_if(by_uid_, [&](const auto& entry) {
    const auto& [uid, removal] = entry;
    return removal.time <= cutoff && dependents_.Count(uid) == 0;
  });
  if (!by_uid_.empty()) SweepLater();
}

}  // namespace pinnace::controller_manager
