#include "services/kubelet-agent/runtimes/cri/pod_setup/folder_ledger.h"

#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/views/claims.h"

namespace pinnace::kubelet_agent {
namespace {

constexpr int kLedgerFormat = 1;

}  // namespace

absl::StatusOr<FolderLedger> FolderLedger::Decode(std::string node, const std::string& stored) {
  FolderLedger decoded(std::move(node));
  if (!decoded.ledger_.ParseFromString(stored)) decoded.ledger_.Clear();
  if (const int format = decoded.ledger_.format_version(); format > kLedgerFormat) {
    return absl::FailedPreconditionError(
        absl::StrCat("it has format ", format, ", and this version reads only up to ",
                     kLedgerFormat, ": run a newer agent, or remove the file"));
  }
  decoded.ledger_.set_format_version(kLedgerFormat);
  return decoded;
}

std::string FolderLedger::Encode() const { return ledger_.SerializeAsString(); }

WatchRequest FolderLedger::BeginWatch(bool afresh) {
  if (afresh) ledger_.clear_cluster_id();
  listed_.clear();
  WatchRequest request;
  request.selections = {{.kind = &kinds::kPod, .nodes = {node_}},
                        {.kind = &kinds::kPersistentVolumeClaim}};
  if (!ledger_.cluster_id().empty()) {
    request.after = ledger_.revision();
    request.cluster_id = ledger_.cluster_id();
  }
  return request;
}

bool FolderLedger::Apply(const WatchBatch& batch) {
  if (batch.cluster) watched_cluster_id_ = batch.cluster->id;
  const bool listing = ledger_.cluster_id().empty();
  bool changed = false;
  for (const WatchEvent& event : batch.events) {
    const bool recorded = Record(event);
    changed = changed || recorded;
    if (listing) listed_.emplace(event.object->uid());
  }
  // A batch has no revision while more of the cluster's state is to come.
  if (batch.revision == 0) return changed;

  ledger_.set_revision(batch.revision);
  if (!listing) return changed;
  for (auto& [uid, owner] : *ledger_.mutable_owners()) {
    if (!listed_.contains(uid)) owner.set_present(false);
  }
  listed_ = {};
  ledger_.set_cluster_id(watched_cluster_id_);
  return true;
}

bool FolderLedger::MarkDeleted(const std::string& uid) {
  storage::FolderOwner& owner = (*ledger_.mutable_owners())[uid];
  const bool changed = !owner.deleted();
  owner.set_deleted(true);
  return changed;
}

void FolderLedger::Prune(absl::FunctionRef<bool(const std::string& uid)> has_folder) {
  auto& owners = *ledger_.mutable_owners();
  for (auto entry = owners.begin(); entry != owners.end();) {
    const bool needed = entry->second.present() || has_folder(entry->first);
    if (needed) {
      ++entry;
    } else {
      entry = owners.erase(entry);
    }
  }
}

FolderLedger::OwnerState FolderLedger::StateOf(const std::string& uid) const {
  const storage::FolderOwner* owner = Find(uid);
  if (owner == nullptr) return OwnerState::kOrphaned;
  if (owner->present()) return OwnerState::kPresent;
  return owner->deleted() ? OwnerState::kDeleted : OwnerState::kOrphaned;
}

const storage::FolderOwner* FolderLedger::Find(const std::string& uid) const {
  const auto found = ledger_.owners().find(uid);
  return found == ledger_.owners().end() ? nullptr : &found->second;
}

bool FolderLedger::IsOnNode(const Object& object) const {
  if (&object.kind() == &kinds::kPod) return object.node_name() == node_;
  return object.Annotation(kClaimNodeAnnotation) == node_;
}

bool FolderLedger::Record(const WatchEvent& event) {
  const Object& object = *event.object;
  const std::string uid(object.uid());
  // A claim may have a folder here though it names no node or another, if it has been restored
  // from before it was bound.
  if (!IsOnNode(object) && Find(uid) == nullptr) return false;

  const bool gone = event.type == WatchEvent::Type::kDeleted;
  storage::FolderOwner latest;
  latest.set_namespace_(std::string(object.ns()));
  latest.set_name(std::string(object.name()));
  latest.set_present(!gone && IsOnNode(object));
  // A terminating pod is as good as deleted. A claim keeps its files for as long as it exists.
  latest.set_deleted(gone || (&object.kind() == &kinds::kPod && object.terminating()));

  storage::FolderOwner& owner = (*ledger_.mutable_owners())[uid];
  const bool changed = owner.SerializeAsString() != latest.SerializeAsString();
  owner = std::move(latest);
  return changed;
}

}  // namespace pinnace::kubelet_agent
