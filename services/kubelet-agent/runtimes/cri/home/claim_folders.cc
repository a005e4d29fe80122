#include "services/kubelet-agent/runtimes/cri/home/claim_folders.h"

#include <set>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/api/claims.h"
#include "libs/base/log.h"
#include "libs/base/subprocess.h"
#include "libs/base/text.h"

namespace pinnace {

ClaimFolders::ClaimFolders(EventLoop& loop, Client& client, std::filesystem::path root)
    : loop_(loop), root_(std::move(root)), informer_(loop.environment(), client) {
  informer_.OnChange(kinds::kPersistentVolumeClaim,
                     [this](const ObjectPtr&, const ObjectPtr& after) {
                       if (after == nullptr) SweepSoon();
                     });
  informer_.OnConnectionChange([this] { SweepSoon(); });
  informer_.Start();
}

absl::StatusOr<std::filesystem::path> ClaimFolders::FolderFor(const v1::Pod& pod,
                                                              const std::string& name) const {
  const ObjectPtr& claim =
      informer_.cache(kinds::kPersistentVolumeClaim).Find(pod.metadata().namespace_(), name);
  const std::string subject = absl::StrCat("persistentvolumeclaim ", QuotedExcerpt(name));
  if (claim == nullptr) return absl::NotFoundError(subject + " not found");
  const std::optional<absl::string_view> home = claim->Annotation(kClaimNodeAnnotation);
  if (home == pod.spec().node_name()) return root_ / std::string(claim->uid());
  return absl::FailedPreconditionError(
      home ? absl::StrCat(subject, " is on the node ", QuotedExcerpt(*home))
           : subject + " is not bound yet");
}

void ClaimFolders::SweepSoon() {
  next_sweep_ = loop_.RunAfter({}, [this] { Sweep(); });
}

void ClaimFolders::Sweep() {
  if (!informer_.connected()) return;
  std::set<absl::string_view> wanted;
  for (const auto& [key, claim] : informer_.cache(kinds::kPersistentVolumeClaim))
    wanted.insert(claim->uid());
  std::error_code none_yet;
  for (const auto& entry : std::filesystem::directory_iterator(root_, none_yet)) {
    const std::string uid = entry.path().filename();
    if (wanted.contains(uid) || removals_.contains(uid)) continue;
    const std::vector<std::string> command = {"rm", "-rf", "--one-file-system", "--", entry.path()};
    removals_[uid] = RunProgram(loop_, command, "", [this, uid](const auto& output) {
      if (!output.ok()) Log(LogLevel::kWarning, "cannot remove the folder of the claim ", uid);
      removals_.erase(uid);
    });
  }
}

}  // namespace pinnace
