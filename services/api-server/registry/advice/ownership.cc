#include <algorithm>

#include <absl/strings/str_cat.h>

#include "libs/api/encode.h"
#include "pinnace/v1/pod.pb.h"
#include "services/api-server/registry/advice/advice.h"

namespace pinnace {
namespace {

// Names the first few, and counts the rest: "a, b, c and 7 more".
class Sample {
 public:
  void Add(absl::string_view name) {
    if (++count_ <= kNamed) absl::StrAppend(&named_, count_ > 1 ? ", " : "", name);
  }
  int count() const { return count_; }
  std::string ToString() const {
    return count_ > kNamed ? absl::StrCat(named_, " and ", count_ - kNamed, " more") : named_;
  }

 private:
  static constexpr int kNamed = 3;
  int count_ = 0;
  std::string named_;
};

void WarnOfOverlap(const PodClaim& claim, absl::string_view title,
                   const AdviceIndex::Claims& claims, std::vector<std::string>& warnings) {
  const Labels labels(claim.template_labels);
  Sample others;
  for (const auto& [other_title, other] : claims) {
    if (other_title == title) continue;
    if (other.selector.Matches(labels) || claim.selector.Matches(Labels(other.template_labels))) {
      others.Add(other_title);
    }
  }
  if (others.count() == 0) return;
  warnings.push_back(absl::StrCat(
      "spec.selector: overlaps that of ", others.ToString(),
      ", so one may adopt pods that the other leaves behind; give each controller a label of its "
      "own, in its selector and its template"));
}

void WarnOfAdopting(const Selector& selector, absl::string_view ns, const ObjectTable& bare_pods,
                    std::vector<std::string>& warnings) {
  Sample pods;
  for (auto each = bare_pods.LowerBound(ns, ""); each != bare_pods.end() && each->first.ns == ns;
       ++each) {
    if (selector.Matches(each->second->labels())) pods.Add(each->first.name);
  }
  if (pods.count() == 0) return;
  warnings.push_back(absl::StrCat(
      "spec.selector: matches pods that have no controller (", pods.ToString(),
      "), which will be adopted, counted as replicas and deleted if there are too many; to keep "
      "them apart, change their labels or narrow the selector"));
}

void WarnOfBeingAdopted(const v1::Pod& pod, const AdviceIndex::Claims& claims,
                        std::vector<std::string>& warnings) {
  if (std::ranges::any_of(pod.metadata().owner_references(),
                          std::mem_fn(&v1::OwnerReference::controller)))
    return;
  if (pod.status().phase() == "Succeeded" || pod.status().phase() == "Failed") return;
  const Labels labels(pod.metadata().labels());
  for (const auto& [title, claim] : claims) {
    if (!claim.adopts_any_match() || !claim.selector.Matches(labels)) continue;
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
  const AdviceIndex::Claims& claims = cluster.ClaimsIn(metadata.namespace_());
  if (const auto* pod = dynamic_cast<const v1::Pod*>(&object)) {
    WarnOfBeingAdopted(*pod, claims, warnings);
  } else if (const std::optional<PodClaim> claim = PodClaim::Of(object)) {
    WarnOfOverlap(*claim, AdviceIndex::TitleOf(KindOf(object), metadata.name()), claims, warnings);
    if (claim->adopts_any_match())
      WarnOfAdopting(claim->selector, metadata.namespace_(), cluster.bare_pods(), warnings);
  }
}

}  // namespace pinnace
