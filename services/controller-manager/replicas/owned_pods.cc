#include "services/controller-manager/replicas/owned_pods.h"

#include <utility>

namespace pinnace::controller_manager {

void OwnedPods::Add(const ObjectPtr& pod, const ReplicaSpec& spec, int round) {
  if (!spec.selector.Matches(pod->labels())) {
    strays_.emplace(pod->name(), pod);
    return;
  }
  Replica replica{.view = PodView::Of(pod),
                  .round = round,
                  .fully_labeled = spec.template_labels.Matches(pod->labels())};
  const auto [entry, added] = replicas_.emplace(pod->name(), std::move(replica));
  if (added) UpdateCounts(entry->second, +1);
  if (entry->second.view.eviction_pending) eviction_pending_.emplace(pod->name(), pod);
}

std::optional<OwnedPods::Replica> OwnedPods::Remove(const Object& pod) {
  strays_.erase(pod.name());
  eviction_pending_.erase(pod.name());
  auto entry = replicas_.extract(pod.name());
  if (entry.empty()) return std::nullopt;
  UpdateCounts(entry.mapped(), -1);
  return std::move(entry.mapped());
}

OwnedPods::Availability OwnedPods::AvailableAt(absl::Time now, absl::Duration min_ready) const {
  Availability result{.available = ready_};
  if (min_ready == absl::ZeroDuration()) return result;
  // The pods that became ready last are the ones that may not be available yet.
  for (auto it = ready_by_second_.rbegin(); it != ready_by_second_.rend(); ++it) {
    const auto [ready_since, count] = *it;
    const absl::Duration wait = absl::FromUnixSeconds(ready_since) + min_ready - now;
    if (wait <= absl::ZeroDuration()) break;
    result.available -= count;
    result.next = wait;
  }
  // A pod whose Ready condition has no transition time has not been ready for long enough.
  if (const auto undated = ready_by_second_.find(0); undated != ready_by_second_.end()) {
    if (absl::UnixEpoch() + min_ready <= now) result.available -= undated->second;
  }
  return result;
}

std::vector<const PodView*> OwnedPods::Staying() const {
  std::vector<const PodView*> views;
  views.reserve(replicas_.size());
  for (const auto& [name, replica] : replicas_) {
    if (!replica.view.eviction_pending) views.push_back(&replica.view);
  }
  return views;
}

void OwnedPods::UpdateCounts(const Replica& replica, int change) {
  if (replica.fully_labeled) fully_labeled_ += change;
  if (!replica.view.ready) return;
  ready_ += change;
  int& count = ready_by_second_[replica.view.ready_since];
  count += change;
  if (count == 0) ready_by_second_.erase(replica.view.ready_since);
}

}  // namespace pinnace::controller_manager
