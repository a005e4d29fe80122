#include "services/controller-manager/nodes/cold_start.h"

#include <utility>
#include <vector>

namespace pinnace::controller_manager {

ColdStart::ColdStart(Executor& executor,
                     absl::AnyInvocable<void(const std::string& node)> on_release)
    : executor_(executor), on_release_(std::move(on_release)) {}

void ColdStart::Begin(const absl::btree_map<std::string, absl::Time>& last_heard,
                      absl::Duration node_grace, absl::Duration startup_grace) {
  ReleaseAll();
  earliest_agent_start_ = absl::InfiniteFuture();
  node_grace_ = node_grace;
  for (const auto& [node, time] : last_heard) awaited_[node] = {.last_heard = time};
  deadline_ = executor_.RunAfter(startup_grace, [this] { ReleaseAll(); });
}

void ColdStart::OnHeartbeat(absl::string_view node, const Heartbeat& heartbeat, bool ready) {
  if (heartbeat.agent_started < earliest_agent_start_) {
    earliest_agent_start_ = heartbeat.agent_started;
    // A node that was last heard after this agent started fell silent while the cluster was up.
    ReleaseHeardSince(earliest_agent_start_);
  }
  const auto entry = awaited_.find(node);
  if (entry == awaited_.end()) return;
  entry->second.back = true;
  // At first, a node's Ready condition is still the one from before the outage.
  const bool settled = heartbeat.renewed - heartbeat.agent_started >= node_grace_;
  if (ready && settled) Release(std::string(node));
}

void ColdStart::OnSilent(absl::string_view node) {
  const auto entry = awaited_.find(node);
  if (entry != awaited_.end() && entry->second.back) Release(std::string(node));
}

void ColdStart::ReleaseHeardSince(absl::Time time) {
  std::vector<std::string> released;
  for (const auto& [node, awaited] : awaited_) {
    if (awaited.last_heard >= time) released.push_back(node);
  }
  for (const std::string& node : released) Release(node);
}

void ColdStart::Release(const std::string& node) {
  awaited_.erase(node);
  on_release_(node);
}

}  // namespace pinnace::controller_manager
