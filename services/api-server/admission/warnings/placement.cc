#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "libs/base/text.h"
#include "libs/checks/checks.h"
#include "libs/object/label_advice.h"
#include "libs/object/names.h"
#include "libs/object/well_known.h"
#include "services/api-server/registry/advice/advice.h"
#include "services/api-server/registry/advice/pod_spec_of.h"

namespace pinnace::api_server {
namespace {

constexpr size_t kMaxUnknownKeys = 5;

// Warns once of each key.
class TopologyKeyCheck {
 public:
  TopologyKeyCheck(const AdviceIndex& cluster, std::vector<std::string>& warnings)
      : cluster_(cluster), warnings_(warnings) {}

  template <typename Affinity>
  void CheckTerms(const Affinity& affinity, const FieldPath& path, bool attracts) {
    const auto& required = affinity.required_during_scheduling_ignored_during_execution();
    for (int i = 0; i < required.size(); ++i) {
      Check(required[i].topology_key(), path.Child(kRequiredTerms).Index(i), attracts);
    }
    const auto& preferred = affinity.preferred_during_scheduling_ignored_during_execution();
    for (int i = 0; i < preferred.size(); ++i) {
      Check(preferred[i].pod_affinity_term().topology_key(),
            path.Child(kPreferredTerms).Index(i).Child("podAffinityTerm"), false);
    }
  }

  // `blocks` says whether a node without the key is refused.
  void Check(absl::string_view key, const FieldPath& path, bool blocks) {
    // Kubernetes accepts without a warning a spread key that no label could have, and so does this.
    if (cluster_.node_label_keys().contains(key) || !CheckLabelKey(key).empty()) return;
    if (unknown_.size() == kMaxUnknownKeys || absl::c_linear_search(unknown_, key)) return;
    unknown_.push_back(key);
    std::vector<absl::string_view> known;
    for (const auto& [each, nodes] : cluster_.node_label_keys()) known.push_back(each);
    const std::optional<absl::string_view> near = NearestLabelKey(key, known);
    warnings_.push_back(absl::StrCat(
        path.Child("topologyKey").ToString(), ": no node has the label \"", key, "\", so ",
        blocks ? "pods will stay Pending" : "this rule has no effect", "; ",
        near ? absl::StrCat("did you mean \"", *near, "\"?")
             : absl::StrCat("label the nodes, or use a key such as \"", kHostnameLabel, "\"")));
  }

 private:
  const AdviceIndex& cluster_;
  std::vector<std::string>& warnings_;
  std::vector<absl::string_view> unknown_;
};

}  // namespace

void WarnOfPlacement(const Message& object, const AdviceIndex& cluster,
                     std::vector<std::string>& warnings) {
  const auto [spec, root] = PodSpecOf(object);
  // A pod that names its node never meets a scheduler.
  if (spec == nullptr || !spec->node_name().empty()) return;
  if (!absl::c_linear_search(cluster.profiles(), spec->scheduler_name())) {
    warnings.push_back(absl::StrCat(
        root, ".schedulerName: no profile is named ", QuotedExcerpt(spec->scheduler_name()),
        ", so pods will stay Pending unless a scheduler of your own binds them; the cluster has \"",
        absl::StrJoin(cluster.profiles(), "\", \""), "\""));
  }
  if (cluster.node_count() == 0) return;

  const FieldPath path(root);
  TopologyKeyCheck keys(cluster, warnings);
  keys.CheckTerms(spec->affinity().pod_affinity(), path.Child("affinity.podAffinity"), true);
  keys.CheckTerms(spec->affinity().pod_anti_affinity(), path.Child("affinity.podAntiAffinity"),
                  false);
  for (int i = 0; i < spec->topology_spread_constraints_size(); ++i) {
    const v1::TopologySpreadConstraint& constraint = spec->topology_spread_constraints(i);
    keys.Check(constraint.topology_key(), path.Child("topologySpreadConstraints").Index(i),
               constraint.when_unsatisfiable() == "DoNotSchedule");
  }
}

}  // namespace pinnace::api_server
