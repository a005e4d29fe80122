#include "tests/bench/workloads.h"

#include <absl/strings/str_cat.h>

#include "libs/object/well_known.h"

namespace pinnace::bench {
namespace {

void AddNoRule(v1::PodSpec& /*pod*/, const v1::LabelSelector& /*peers*/) {}

void AddAntiAffinity(v1::PodSpec& pod, const v1::LabelSelector& peers) {
  v1::PodAffinityTerm& term = *pod.mutable_affinity()
                                   ->mutable_pod_anti_affinity()
                                   ->add_required_during_scheduling_ignored_during_execution();
  *term.mutable_label_selector() = peers;
  term.set_topology_key(kHostnameLabel);
}

void AddSpread(v1::PodSpec& pod, const v1::LabelSelector& peers) {
  v1::TopologySpreadConstraint& spread = *pod.add_topology_spread_constraints();
  *spread.mutable_label_selector() = peers;
  spread.set_topology_key(kZoneLabel);
  spread.set_max_skew(1);
  spread.set_when_unsatisfiable("DoNotSchedule");
}

template <auto AddRule>
std::vector<Write> Sets(int pods) {
  std::vector<Write> writes;
  for (int i = 0; i < pods / kReplicas; ++i) {
    v1::ReplicaSet set = PlainSet(absl::StrCat("app-", i));
    AddRule(*set.mutable_spec()->mutable_template_()->mutable_spec(), set.spec().selector());
    writes.push_back(Write::ToCreate(set));
  }
  return writes;
}

std::vector<Write> SmallDeployments(int pods) {
  constexpr int kEach = 10;
  std::vector<Write> writes(pods / kEach);
  for (size_t i = 0; i < writes.size(); ++i) {
    writes[i] = Write::ToCreate(PlainDeployment(absl::StrCat("app-", i), kEach));
  }
  return writes;
}

// Creates pods with no controller. No two have the same labels, image or requests.
std::vector<Write> BarePods(int pods) {
  std::vector<Write> writes;
  for (int i = 0; i < pods; ++i) {
    const std::string name = absl::StrCat("pod-", i);
    const v1::PodTemplateSpec like = PlainSet(name).spec().template_();
    v1::Pod pod;
    *pod.mutable_metadata() = like.metadata();
    pod.mutable_metadata()->set_name(name);
    *pod.mutable_spec() = like.spec();
    v1::Container& container = *pod.mutable_spec()->mutable_containers(0);
    container.set_image(absl::StrCat("app:", i));
    auto& requests = *container.mutable_resources()->mutable_requests();
    requests["cpu"].set_value(absl::StrCat(10 + i % 181, "m"));
    requests["memory"].set_value(absl::StrCat(100'000'001 + 10 * i));
    writes.push_back(Write::ToCreate(pod));
  }
  return writes;
}

}  // namespace

v1::ReplicaSet PlainSet(const std::string& app, int replicas) {
  v1::ReplicaSet set;
  set.mutable_metadata()->set_name(app);
  set.mutable_spec()->set_replicas(replicas);
  (*set.mutable_spec()->mutable_selector()->mutable_match_labels())["app"] = app;
  v1::PodTemplateSpec& pod = *set.mutable_spec()->mutable_template_();
  (*pod.mutable_metadata()->mutable_labels())["app"] = app;
  v1::Container& container = *pod.mutable_spec()->add_containers();
  container.set_name("app");
  container.set_image("app:1");
  auto& requests = *container.mutable_resources()->mutable_requests();
  requests["cpu"].set_value("100m");
  requests["memory"].set_value("128Mi");
  return set;
}

v1::Deployment PlainDeployment(const std::string& app, int replicas) {
  const v1::ReplicaSet set = PlainSet(app);
  v1::Deployment deployment;
  *deployment.mutable_metadata() = set.metadata();
  deployment.mutable_spec()->set_replicas(replicas);
  *deployment.mutable_spec()->mutable_selector() = set.spec().selector();
  *deployment.mutable_spec()->mutable_template_() = set.spec().template_();
  return deployment;
}

const std::vector<Workload>& Workloads() {
  static const std::vector<Workload> kWorkloads = {{"plain", Sets<AddNoRule>},
                                                   {"anti-affinity", Sets<AddAntiAffinity>},
                                                   {"spread", Sets<AddSpread>},
                                                   {"deployments", SmallDeployments},
                                                   {"bare-pods", BarePods}};
  return kWorkloads;
}

}  // namespace pinnace::bench
