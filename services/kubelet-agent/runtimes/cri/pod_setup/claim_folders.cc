#include "services/kubelet-agent/runtimes/cri/pod_setup/claim_folders.h"

#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "libs/views/claims.h"

namespace pinnace::kubelet_agent {

absl::StatusOr<std::filesystem::path> ClaimFolderFor(const std::filesystem::path& root,
                                                     const v1::Pod& pod, const std::string& name,
                                                     const ObjectPtr& claim) {
  const std::string subject = absl::StrCat("persistentvolumeclaim ", QuotedExcerpt(name));
  if (claim == nullptr) return absl::NotFoundError(subject + " not found");
  const std::optional<absl::string_view> node = claim->Annotation(kClaimNodeAnnotation);
  if (!node) return absl::FailedPreconditionError(subject + " is not bound yet");
  if (*node != pod.spec().node_name()) {
    return absl::FailedPreconditionError(
        absl::StrCat(subject, " is on the node ", QuotedExcerpt(*node)));
  }
  return root / kClaimsFolder / std::string(claim->uid());
}

}  // namespace pinnace::kubelet_agent
