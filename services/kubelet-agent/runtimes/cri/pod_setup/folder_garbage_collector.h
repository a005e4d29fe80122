#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "libs/base/event_loop.h"
#include "libs/client/client.h"
#include "pinnace/v1/agent.pb.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/folder_ledger.h"

namespace pinnace::kubelet_agent {

// Erases the folders of deleted pods and claims, and keeps all others. It holds the node's
// FolderLedger, follows the cluster with it, and is the only code that erases such a folder.
//
//   ROOT/claims/UID
//   ROOT/pods/UID
//   ROOT/ledger
//
// A claim's folder goes as soon as its deletion is seen. A pod's goes when ErasePod() is called, as
// its containers must stop first.
class FolderGarbageCollector {
 public:
  // Reads the ledger in `root`, and starts watching. Fails if the ledger has a newer format.
  static absl::StatusOr<std::unique_ptr<FolderGarbageCollector>> Open(EventLoop& loop,
                                                                      Client& client,
                                                                      std::filesystem::path root,
                                                                      std::string node);

  // Records that the agent has seen the pod terminating.
  void NoteDeletion(const std::string& uid);
  // Erases `folders`, in that order, if the pod is known to be deleted. Asking again meanwhile does
  // nothing.
  void ErasePod(const std::string& uid, const std::vector<std::string>& folders);

  // Returns the folders whose owners are neither on this node nor known to be deleted, without
  // their sizes. Fails while the agent is out of touch with the cluster.
  absl::StatusOr<std::vector<v1::Orphan>> ListOrphans() const;
  // Treats an orphan's owner as deleted, so that its folder is erased. Fails as ListOrphans() does.
  absl::Status RemoveOrphan(const std::string& uid);

 private:
  FolderGarbageCollector(EventLoop& loop, Client& client, std::filesystem::path root,
                         FolderLedger ledger);

  void Watch(bool afresh);
  void OnBatch(const WatchBatch& batch);
  void OnEnd(const absl::Status& why);
  void Save();
  void EraseDeletedClaims();
  // Removes `folders` in the background, unless an erasure with this key is under way.
  void Erase(const std::string& key, const std::vector<std::string>& folders);

  EventLoop& loop_;
  Client& client_;
  const std::filesystem::path root_;
  FolderLedger ledger_;
  bool current_ = false;  // Whether the watch is open and has sent all of the cluster's state.
  int watch_failures_ = 0;
  absl::Time saved_at_ = absl::InfinitePast();
  Handle watch_;
  Timer retry_;
  std::map<std::string, Handle> erasures_;  // The running `rm` commands, by the folder's name.
};

}  // namespace pinnace::kubelet_agent
