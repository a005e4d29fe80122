#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "libs/object/object.h"
#include "libs/object/selector.h"
#include "libs/views/host_ports.h"
#include "libs/views/taints.h"
#include "services/scheduler/index/node_preferences.h"
#include "services/scheduler/index/pod_sets.h"
#include "services/scheduler/index/pool.h"
#include "services/scheduler/index/requests.h"
#include "services/scheduler/index/tally.h"

namespace pinnace::scheduler {

// A pod's own affinity and anti-affinity terms, each as a tally of the pods that it is about.
struct PodAffinityTerms {
  struct Preference {
    TallyPtr pods;
    int weight;  // Negative for anti-affinity.
  };

  // The required affinity terms. Each tally counts only the pods that match all of those terms.
  std::vector<TallyPtr> required;
  std::vector<TallyPtr> forbidden;  // The required anti-affinity terms.
  std::vector<Preference> preferred;
  // The tallies that count this pod, once it is placed, because it has the terms above. Those of
  // the required affinity terms come first, in the same order as `required`.
  std::vector<TallyPtr> held;
};

struct SpreadConstraint {
  TallyPtr pods;
  bool hard = false;  // Whether whenUnsatisfiable is DoNotSchedule.
  int max_skew = 1;
  int min_domains = 1;
  bool honors_node_affinity = true;
  bool honors_taints = false;
  bool matches_self = false;  // Whether the constraint's selector matches the pod itself.
};

// How a profile spreads a pod that has no constraints of its own among its peers.
struct DefaultSpread {
  // Kubernetes' own default: soft constraints over hosts and zones.
  static DefaultSpread System();

  std::vector<v1::TopologySpreadConstraint> constraints;  // These have no selectors.
  // Whether a node that lacks one of the constraints' topology keys is left out altogether.
  bool needs_keys = true;
};

// All that the rules need to know of a pod. Pods share a template if they have the same namespace,
// labels, controller and spec, nodeName aside, and hold the same requests; so they also share every
// verdict.
struct PodTemplate {
  std::string scheduler_name;
  int32_t priority = 0;
  bool preempts = true;  // False if the pod's preemptionPolicy is Never.
  bool gated = false;    // Whether the pod has scheduling gates.

  std::shared_ptr<LabelClass> label_class;
  std::shared_ptr<const Requests> requests;
  std::vector<HostPort> host_ports;
  std::vector<ObjectKey> claims;
  std::vector<std::string> images;  // One for each container, always with a tag or digest.
  std::shared_ptr<const Tolerations> tolerations;
  std::shared_ptr<const NodeAffinityTerms> node_affinity;
  PodAffinityTerms pod_affinity;

  std::vector<SpreadConstraint> spread;
  // True if the pod states no constraints. ClusterIndex::Prepare() then fills `spread` from the
  // profile's default.
  bool spread_by_default = false;
  bool spread_needs_keys = true;  // See DefaultSpread::needs_keys.
  Selector default_spread_selector;
};

// Turns pods into templates, parsing only the first pod of each template. The compiler must outlive
// the templates.
class TemplateCompiler {
 public:
  TemplateCompiler(PodSetIndex& sets, TallyPool& tallies) : sets_(sets), tallies_(tallies) {}

  std::shared_ptr<PodTemplate> TemplateOf(const Object& pod);
  // Gives the template the default constraints, over the pods that `peers` matches, or no
  // constraints if `peers` is empty. A template has one profile, so it always gets the same
  // `spread`.
  void SetDefaultSpread(PodTemplate& pod, const Selector& peers, const DefaultSpread& spread);

  size_t entries() const {
    return requests_.size() + tolerations_.size() + node_affinities_.size() + templates_.size();
  }

 private:
  PodTemplate Compile(const Object& pod);
  PodAffinityTerms CompilePodAffinity(const v1::Affinity& affinity, absl::string_view ns);
  SpreadConstraint CompileSpread(const v1::TopologySpreadConstraint& constraint,
                                 std::optional<Selector> selector, const LabelClass& own);

  PodSetIndex& sets_;
  TallyPool& tallies_;
  // Templates that differ in other ways mostly agree on these three parts, and so share them.
  RequestsPool requests_;
  Pool<Tolerations> tolerations_;
  Pool<NodeAffinityTerms> node_affinities_;
  Pool<PodTemplate> templates_;
};

}  // namespace pinnace::scheduler
