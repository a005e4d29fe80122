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
  const std::optional<absl::string_view> home = claim->Annotation(kClaimNodeAnnotation);
  if (home == pod.spec().node_name()) return root / kClaimsFolder / std::string(claim->uid());
  return absl::FailedPreconditionError(
      home ? absl::StrCat(subject, " is on the node ", QuotedExcerpt(*home))
           : subject + " is not bound yet");
}

}  // namespace pinnace::kubelet_agent
