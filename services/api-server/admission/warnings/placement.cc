#include <optional>
#include <string>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "libs/base/text.h"
#include "libs/checks/checks.h"
#include "libs/object/label_advice.h"
#include "libs/object/names.h"
#include "libs/object/well_known.h"
#include "services/api-server/admission/warnings/pod_spec_of.h"
#include "services/api-server/admission/warnings/warnings.h"

namespace pinnace::api_server {
namespace {

// The most topology keys that one write is warned of.
constexpr size_t kMaxUnknownKeys = 5;

// Warns of each topologyKey that no node has, once for each key.
class TopologyKeyCheck {
 public:
  TopologyKeyCheck(const WarningIndex& cluster, std::vector<std::string>& warnings)
      : cluster_(cluster), warnings_(warnings) {}

  // Checks a PodAffinity, which `attracts`, or a PodAntiAffinity, which does not.
  template <typename Affinity>
  void CheckTerms(const Affinity& affinity, const FieldPath& path, bool attracts) {
    const auto& required = affinity.required_during_scheduling_ignored_during_execution();
    for (int i = 0; i < required.size(); ++i) {
      Check(required[i].topology_key(), path.Child(kRequiredTerms).Index(i),
            /*blocks_scheduling=*/attracts);
    }
    const auto& preferred = affinity.preferred_during_scheduling_ignored_during_execution();
    for (int i = 0; i < preferred.size(); ++i) {
      Check(preferred[i].pod_affinity_term().topology_key(),
            path.Child(kPreferredTerms).Index(i).Child("podAffinityTerm"),
            /*blocks_scheduling=*/false);
    }
  }

  // `blocks_scheduling` says whether the rule refuses a node that lacks the key.
  void Check(absl::string_view key, const FieldPath& path, bool blocks_scheduling) {
    if (cluster_.node_label_keys().contains(key)) return;
    // As in Kubernetes, a spread key that no label could have is accepted without a warning.
    if (!CheckLabelKey(key).empty()) return;
    if (warned_of_.size() == kMaxUnknownKeys || absl::c_linear_search(warned_of_, key)) return;
    warned_of_.push_back(key);
    const char* effect = blocks_scheduling ? "pods will stay Pending" : "this rule has no effect";
    warnings_.push_back(absl::StrCat(path.Child("topologyKey").ToString(),
                                     ": no node has the label \"", key, "\", so ", effect, "; ",
                                     SuggestionFor(key)));
  }

 private:
  std::string SuggestionFor(absl::string_view unknown_key) const {
    std::vector<absl::string_view> known_keys;
    for (const auto& [key, node_count] : cluster_.node_label_keys()) known_keys.push_back(key);
    if (const std::optional<absl::string_view> nearest = NearestLabelKey(unknown_key, known_keys)) {
      return absl::StrCat("did you mean \"", *nearest, "\"?");
    }
    return absl::StrCat("label the nodes, or use a key such as \"", kHostnameLabel, "\"");
  }

  const WarningIndex& cluster_;
  std::vector<std::string>& warnings_;
  std::vector<absl::string_view> warned_of_;
};

}  // namespace

void WarnOfPlacement(const Message& object, const WarningIndex& cluster,
                     std::vector<std::string>& warnings) {
  const auto [spec, spec_path] = PodSpecOf(object);
  // A pod that names its node never meets a scheduler.
  if (spec == nullptr || !spec->node_name().empty()) return;
  if (!absl::c_linear_search(cluster.scheduler_profiles(), spec->scheduler_name())) {
    warnings.push_back(absl::StrCat(
        spec_path, ".schedulerName: no profile is named ", QuotedExcerpt(spec->scheduler_name()),
        ", so pods will stay Pending unless a scheduler of your own binds them; the cluster has \"",
        absl::StrJoin(cluster.scheduler_profiles(), "\", \""), "\""));
  }
  if (cluster.node_count() == 0) return;

  const FieldPath path(spec_path);
  TopologyKeyCheck keys(cluster, warnings);
  keys.CheckTerms(spec->affinity().pod_affinity(), path.Child("affinity.podAffinity"),
                  /*attracts=*/true);
  keys.CheckTerms(spec->affinity().pod_anti_affinity(), path.Child("affinity.podAntiAffinity"),
                  /*attracts=*/false);
  for (int i = 0; i < spec->topology_spread_constraints_size(); ++i) {
    const v1::TopologySpreadConstraint& constraint = spec->topology_spread_constraints(i);
    const bool blocks_scheduling = constraint.when_unsatisfiable() == "DoNotSchedule";
    keys.Check(constraint.topology_key(), path.Child("topologySpreadConstraints").Index(i),
               blocks_scheduling);
  }
}

}  // namespace pinnace::api_server
