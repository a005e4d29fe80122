#pragma once

#include <string>

#include <absl/container/flat_hash_set.h>
#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "libs/client/client.h"
#include "pinnace/storage/folder_ledger.pb.h"

namespace pinnace::kubelet_agent {

// What has become of the pods and claims that have folders on one node.
//
// A folder may be erased only when its owner is known to be deleted. Being absent from the cluster
// is not enough: the cluster may have been restored from an older snapshot, or have lost its store,
// and the owner may return with the next restore. So only a watch's kDeleted event counts, and not
// the difference between two listings. The ledger remembers where its watch had got to, so that an
// agent which was away for a while still learns of the deletions that it missed.
class FolderLedger {
 public:
  enum class OwnerState {
    kPresent,   // The owner is in the cluster, on this node.
    kOrphaned,  // The owner is not on this node, but is not known to be deleted.
    kDeleted,
  };

  // Reads what Encode() returned, or an empty string. Damaged bytes give an empty ledger, which
  // erases nothing. A newer format is refused.
  static absl::StatusOr<FolderLedger> Decode(std::string node, const std::string& stored);
  std::string Encode() const;

  // Returns a watch that carries on from what is known or, with `afresh`, begins with the current
  // state.
  WatchRequest BeginWatch(bool afresh);
  // Takes a batch of the watch, and returns whether the ledger has learnt anything.
  bool Apply(const WatchBatch& batch);
  // Records a deletion that was not learnt from the watch. Returns whether the ledger has changed.
  bool MarkDeleted(const std::string& uid);
  // Forgets the owners that have left the cluster and have no folder.
  void Prune(absl::FunctionRef<bool(const std::string& uid)> has_folder);

  // Returns kOrphaned for an unknown uid.
  OwnerState StateOf(const std::string& uid) const;
  // Returns null for an unknown uid.
  const storage::FolderOwner* Find(const std::string& uid) const;

 private:
  explicit FolderLedger(std::string node) : node_(std::move(node)) {}

  bool IsOnNode(const Object& object) const;
  // Returns whether the ledger has changed.
  bool Record(const WatchEvent& event);

  std::string node_;
  storage::FolderLedger ledger_;
  std::string watched_cluster_id_;
  // The uids in the cluster's state so far, while the watch is sending that state.
  absl::flat_hash_set<std::string> listed_;
};

}  // namespace pinnace::kubelet_agent
