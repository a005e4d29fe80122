#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "libs/base/event_loop.h"
#include "libs/client/informer.h"
#include "pinnace/v1/pod.pb.h"

namespace pinnace {

// The folders of the PersistentVolumeClaims on this node, each named by its claim's uid. A folder
// is removed once the cluster no longer has its claim, also if that went while the agent was away.
class ClaimFolders {
 public:
  ClaimFolders(EventLoop& loop, Client& client, std::filesystem::path root);

  // Fails until the claim names the pod's node. So nothing is written where a later pod would not
  // look.
  absl::StatusOr<std::filesystem::path> FolderFor(const v1::Pod& pod,
                                                  const std::string& claim) const;

 private:
  void SweepSoon();
  void Sweep();

  EventLoop& loop_;
  const std::filesystem::path root_;
  Informer informer_;
  Timer next_sweep_;
  std::map<std::string, Handle> removals_;  // By uid.
};

}  // namespace pinnace
