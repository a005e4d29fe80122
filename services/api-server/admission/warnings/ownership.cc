#include <algorithm>

#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "libs/object/encode.h"
#include "libs/views/pod_status.h"
#include "pinnace/v1/pod.pb.h"
#include "services/api-server/registry/advice/advice.h"

namespace pinnace::api_server {
namespace {

std::string Sample(const AdviceIndex::Names& names) {
  return NameSome(std::vector<std::string>(names.begin(), names.end()), 3);
}

void WarnOfOverlap(const PodClaim& claim, absl::string_view ns, const std::string& title,
                   const AdviceIndex& cluster, std::vector<std::string>& warnings) {
  AdviceIndex::Names others = cluster.ControllersSelecting(ns, Labels(claim.template_labels));
  others.merge(cluster.ControllersWithTemplateMatching(ns, claim.selector));
  others.erase(title);
  if (others.empty()) return;
  warnings.push_back(absl::StrCat(
      "spec.selector: overlaps that of ", Sample(others),
      ", so one may adopt pods that the other leaves behind; give each controller a label of its "
      "own, in its selector and its template"));
}

void WarnOfAdopting(const AdviceIndex::Names& pods, std::vector<std::string>& warnings) {
  if (pods.empty()) return;
  warnings.push_back(absl::StrCat(
      "spec.selector: matches pods that have no controller (", Sample(pods),
      "), which will be adopted, counted as replicas and deleted if there are too many; to keep "
      "them apart, change their labels or narrow the selector"));
}

void WarnOfBeingAdopted(const v1::Pod& pod, const AdviceIndex& cluster,
                        std::vector<std::string>& warnings) {
  if (std::ranges::any_of(pod.metadata().owner_references(),
                          std::mem_fn(&v1::OwnerReference::controller))) {
    return;
  }
  if (pod.status().phase() == kSucceeded || pod.status().phase() == kFailed) return;
  const std::string& ns = pod.metadata().namespace_();
  for (const std::string& title :
       cluster.ControllersSelecting(ns, Labels(pod.metadata().labels()))) {
    if (!cluster.ClaimOf(ns, title).adopts_any_match()) continue;
    warnings.push_back(absl::StrCat(
        "metadata.labels: match the selector of ", title,
        ", which will adopt this pod, and delete one if it then has too many; to keep the pod "
        "apart, change its labels"));
    return;
  }
}

}  // namespace

void WarnOfOwnership(const Message& object, const AdviceIndex& cluster,
                     std::vector<std::string>& warnings) {
  const v1::ObjectMeta& metadata = MetadataOf(object);
  if (metadata.has_deletion_timestamp()) return;
  const std::string& ns = metadata.namespace_();
  if (const auto* pod = dynamic_cast<const v1::Pod*>(&object)) {
    WarnOfBeingAdopted(*pod, cluster, warnings);
  } else if (const std::optional<PodClaim> claim = PodClaim::Of(object)) {
    WarnOfOverlap(*claim, ns, AdviceIndex::TitleOf(KindOf(object), metadata.name()), cluster,
                  warnings);
    if (claim->adopts_any_match()) {
      WarnOfAdopting(cluster.BarePodsMatching(ns, claim->selector), warnings);
    }
  }
}

}  // namespace pinnace::api_server
