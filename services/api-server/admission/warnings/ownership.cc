#include <optional>
#include <string>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "libs/object/encode.h"
#include "libs/views/pod_status.h"
#include "pinnace/v1/pod.pb.h"
#include "services/api-server/admission/warnings/warnings.h"

namespace pinnace::api_server {
namespace {

// Returns the first few names and a count of the others: "a, b, c and 2 more".
std::string FirstFewOf(const WarningIndex::Names& names) {
  constexpr int kNamesShown = 3;
  return JoinFirstNames(std::vector<std::string>(names.begin(), names.end()), kNamesShown);
}

void WarnOfOverlap(const WorkloadLabels& workload, absl::string_view ns, const std::string& title,
                   const WarningIndex& cluster, std::vector<std::string>& warnings) {
  WarningIndex::Names others = cluster.WorkloadsSelecting(ns, Labels(workload.template_labels));
  others.merge(cluster.WorkloadsWithTemplateMatching(ns, workload.selector));
  others.erase(title);
  if (others.empty()) return;
  warnings.push_back(absl::StrCat(
      "spec.selector: overlaps that of ", FirstFewOf(others),
      ", so one may adopt pods that the other leaves behind; give each controller a label of its "
      "own, in its selector and its template"));
}

void WarnOfAdopting(const WarningIndex::Names& pods, std::vector<std::string>& warnings) {
  if (pods.empty()) return;
  warnings.push_back(absl::StrCat(
      "spec.selector: matches pods that have no controller (", FirstFewOf(pods),
      "), which will be adopted, counted as replicas and deleted if there are too many; to keep "
      "them apart, change their labels or narrow the selector"));
}

void WarnOfBeingAdopted(const v1::Pod& pod, const WarningIndex& cluster,
                        std::vector<std::string>& warnings) {
  const auto is_controller = [](const v1::OwnerReference& owner) { return owner.controller(); };
  if (absl::c_any_of(pod.metadata().owner_references(), is_controller)) return;
  if (pod.status().phase() == kSucceeded || pod.status().phase() == kFailed) return;
  const std::string& ns = pod.metadata().namespace_();
  const Labels labels(pod.metadata().labels());
  for (const std::string& title : cluster.WorkloadsSelecting(ns, labels)) {
    if (!cluster.LabelsOf(ns, title).AdoptsAnyMatch()) continue;
    warnings.push_back(absl::StrCat(
        "metadata.labels: match the selector of ", title,
        ", which will adopt this pod, and delete one if it then has too many; to keep the pod "
        "apart, change its labels"));
    return;
  }
}

}  // namespace

void WarnOfOwnership(const Message& object, const WarningIndex& cluster,
                     std::vector<std::string>& warnings) {
  const v1::ObjectMeta& metadata = MetadataOf(object);
  if (metadata.has_deletion_timestamp()) return;
  if (const auto* pod = dynamic_cast<const v1::Pod*>(&object)) {
    WarnOfBeingAdopted(*pod, cluster, warnings);
    return;
  }
  const std::optional<WorkloadLabels> workload = WorkloadLabels::Of(object);
  if (!workload) return;
  const std::string& ns = metadata.namespace_();
  const std::string title = WarningIndex::TitleOf(*workload->kind, metadata.name());
  WarnOfOverlap(*workload, ns, title, cluster, warnings);
  if (workload->AdoptsAnyMatch()) {
    WarnOfAdopting(cluster.BarePodsMatching(ns, workload->selector), warnings);
  }
}

}  // namespace pinnace::api_server
