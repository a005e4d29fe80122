#include "services/kubelet-agent/runtimes/cri/pod_setup/folder_garbage_collector.h"

#include <system_error>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/base/backoff.h"
#include "libs/base/files.h"
#include "libs/base/log.h"
#include "libs/base/subprocess.h"
#include "libs/base/text.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/claim_folders.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/node_files.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/pod_folder.h"

namespace pinnace::kubelet_agent {
namespace {

constexpr char kLedgerFile[] = "ledger";
// A claim's folder is renamed before it is erased, so that a restore cannot bring the claim back
// with half of its files missing.
constexpr char kErasingSuffix[] = ".erasing";
constexpr Backoff kLedgerReconnect{absl::Milliseconds(5), absl::Milliseconds(500)};
// The api-server keeps only recent history, so the ledger is saved this often even if only its
// revision has changed.
constexpr absl::Duration kLedgerSavePeriod = absl::Seconds(30);

// Whether the name is a uid. Anything else beside the folders, such as lost+found, is not the
// agent's.
bool IsUid(absl::string_view name) {
  constexpr size_t kUidLength = 36;
  return name.size() == kUidLength && name.find_first_not_of("0123456789abcdef-") == name.npos;
}

}  // namespace

absl::StatusOr<std::unique_ptr<FolderGarbageCollector>> FolderGarbageCollector::Open(
    EventLoop& loop, Client& client, std::filesystem::path root, std::string node) {
  const std::filesystem::path file = root / kLedgerFile;
  absl::StatusOr<FolderLedger> ledger =
      FolderLedger::Decode(std::move(node), ReadFile(file).value_or(""));
  if (!ledger.ok()) {
    return absl::FailedPreconditionError(
        absl::StrCat(file.string(), ": ", ledger.status().message()));
  }
  return std::unique_ptr<FolderGarbageCollector>(
      new FolderGarbageCollector(loop, client, std::move(root), *std::move(ledger)));
}

FolderGarbageCollector::FolderGarbageCollector(EventLoop& loop, Client& client,
                                               std::filesystem::path root, FolderLedger ledger)
    : loop_(loop), client_(client), root_(std::move(root)), ledger_(std::move(ledger)) {
  Watch(/*afresh=*/false);
}

void FolderGarbageCollector::NoteDeletion(const std::string& uid) {
  const bool changed = ledger_.MarkDeleted(uid);
  if (changed) Save();
}

void FolderGarbageCollector::ErasePod(const std::string& uid,
                                      const std::vector<std::string>& folders) {
  if (ledger_.StateOf(uid) == FolderLedger::OwnerState::kDeleted) Erase(uid, folders);
}

absl::StatusOr<std::vector<v1::Orphan>> FolderGarbageCollector::ListOrphans() const {
  if (!current_) {
    return absl::UnavailableError(
        "the agent has not caught up with the cluster, so it cannot tell which folders are in "
        "use: try again");
  }
  std::vector<v1::Orphan> orphans;
  for (const auto& [kind, parent] : {std::pair{&kinds::kPersistentVolumeClaim, kClaimsFolder},
                                     std::pair{&kinds::kPod, kPodsFolder}}) {
    for (const std::filesystem::path& folder : EntriesOf(root_ / parent)) {
      const std::string uid = folder.filename();
      if (!IsUid(uid) || ledger_.StateOf(uid) != FolderLedger::OwnerState::kOrphaned) continue;
      v1::Orphan& orphan = orphans.emplace_back();
      orphan.set_uid(uid);
      orphan.set_kind(std::string(kind->name));
      orphan.set_path(folder);
      if (const storage::FolderOwner* owner = ledger_.Find(uid)) {
        orphan.set_namespace_(owner->namespace_());
        orphan.set_name(owner->name());
      }
    }
  }
  return orphans;
}

absl::Status FolderGarbageCollector::RemoveOrphan(const std::string& uid) {
  const absl::StatusOr<std::vector<v1::Orphan>> orphans = ListOrphans();
  if (!orphans.ok()) return orphans.status();
  if (ledger_.StateOf(uid) == FolderLedger::OwnerState::kPresent) {
    const storage::FolderOwner& owner = *ledger_.Find(uid);
    return absl::AbortedError(absl::StrCat("the folder ", uid, " is no orphan, as ",
                                           owner.namespace_(), "/", owner.name(),
                                           " is in the cluster: delete that instead"));
  }
  if (absl::c_none_of(*orphans, [&](const v1::Orphan& each) { return each.uid() == uid; })) {
    return absl::NotFoundError(absl::StrCat("the node has no orphan ", QuotedExcerpt(uid)));
  }
  NoteDeletion(uid);
  EraseDeletedClaims();
  return absl::OkStatus();
}

void FolderGarbageCollector::Watch(bool afresh) {
  watch_ = client_.Watch(ledger_.BeginWatch(afresh),
                         {.on_batch = [this](const WatchBatch& batch) { OnBatch(batch); },
                          .on_end = [this](const absl::Status& why) { OnEnd(why); }});
}

void FolderGarbageCollector::OnBatch(const WatchBatch& batch) {
  const bool changed = ledger_.Apply(batch);
  current_ = batch.revision != 0;
  if (!current_) return;
  watch_failures_ = 0;
  if (!changed && loop_.Now() < saved_at_ + kLedgerSavePeriod) return;
  EraseDeletedClaims();
  Save();
}

void FolderGarbageCollector::OnEnd(const absl::Status& why) {
  current_ = false;
  ++watch_failures_;
  retry_ = loop_.RunAfter(kLedgerReconnect.After(watch_failures_),
                          [this, afresh = absl::IsOutOfRange(why)] { Watch(afresh); });
}

// The file is not synced to disk, since a lost ledger only makes orphans of some folders.
void FolderGarbageCollector::Save() {
  ledger_.Prune([this](const std::string& uid) {
    std::error_code ignored;
    return std::filesystem::exists(root_ / kClaimsFolder / uid, ignored) ||
           std::filesystem::exists(root_ / kPodsFolder / uid, ignored);
  });
  saved_at_ = loop_.Now();
  const absl::Status saved =
      WriteFile(root_ / kLedgerFile, ledger_.Encode(), 0600, Durability::kRemadeAtStart);
  if (!saved.ok()) Log(LogLevel::kWarning, saved.message());
}

void FolderGarbageCollector::EraseDeletedClaims() {
  for (const std::filesystem::path& folder : EntriesOf(root_ / kClaimsFolder)) {
    if (ledger_.StateOf(folder.filename()) != FolderLedger::OwnerState::kDeleted) continue;
    std::error_code error;
    std::filesystem::rename(folder, folder.string() + kErasingSuffix, error);
    if (error) Log(LogLevel::kWarning, FileError("remove", folder, error.value()).message());
  }
  for (const std::filesystem::path& folder : EntriesOf(root_ / kClaimsFolder)) {
    if (folder.extension() == kErasingSuffix && IsUid(folder.stem().string())) {
      Erase(folder.filename(), {folder});
    }
  }
}

// Another process does the work, as a full volume can take longer to erase than the node's lease
// lasts.
void FolderGarbageCollector::Erase(const std::string& key,
                                   const std::vector<std::string>& folders) {
  if (erasures_.contains(key)) return;
  std::vector<std::string> command = {"rm", "-rf", "--one-file-system", "--"};
  command.insert(command.end(), folders.begin(), folders.end());
  erasures_[key] = RunProgram(loop_, command, /*input=*/"", [this, key](const auto& output) {
    constexpr size_t kLongestComplaint = 400;
    if (!output.ok()) {
      Log(LogLevel::kWarning, Printable(Truncate(output.status().message(), kLongestComplaint)));
    }
    erasures_.erase(key);
  });
}

}  // namespace pinnace::kubelet_agent
