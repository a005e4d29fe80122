#include "libs/kinds/core/pod_warnings.h"

#include <utility>

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "libs/base/text.h"
#include "libs/checks/checks.h"
#include "libs/kinds/core/containers.h"
#include "libs/object/labels.h"
#include "libs/object/names.h"
#include "libs/views/resources.h"

namespace pinnace {
namespace {

// Adds warnings to a list, and bounds their number and their length.
class BoundedWarnings {
 public:
  explicit BoundedWarnings(std::vector<std::string>& list_path) : list_(list_path) {}

  void Add(const FieldPath& path, absl::string_view advice) {
    if (list_.size() >= kMaxWarnings) return;
    list_.push_back(absl::StrCat(path.ToString(), ": ", Truncate(advice, kMaxAdviceBytes)));
  }

 private:
  static constexpr size_t kMaxWarnings = 100;
  static constexpr size_t kMaxAdviceBytes = 512;

  std::vector<std::string>& list_;
};

void WarnOfNodeLabel(absl::string_view key, const FieldPath& path, BoundedWarnings& warnings) {
  constexpr std::pair<absl::string_view, absl::string_view> kSuccessors[] = {
      {"beta.kubernetes.io/arch", "kubernetes.io/arch"},
      {"beta.kubernetes.io/os", "kubernetes.io/os"},
      {"beta.kubernetes.io/instance-type", "node.kubernetes.io/instance-type"},
      {"failure-domain.beta.kubernetes.io/region", "topology.kubernetes.io/region"},
      {"failure-domain.beta.kubernetes.io/zone", "topology.kubernetes.io/zone"},
      {"node-role.kubernetes.io/master", "node-role.kubernetes.io/control-plane"},
  };
  for (const auto& [deprecated, successor] : kSuccessors) {
    if (key == deprecated) {
      warnings.Add(path, absl::StrCat(deprecated, " is deprecated; use ", successor));
    }
  }
}

void WarnOfNodeTerm(const v1::NodeSelectorTerm& term, const FieldPath& path,
                    BoundedWarnings& warnings) {
  const FieldPath list_path = path.Child("matchExpressions");
  for (int i = 0; i < term.match_expressions_size(); ++i) {
    const v1::NodeSelectorRequirement& requirement = term.match_expressions(i);
    WarnOfNodeLabel(requirement.key(), list_path.Index(i).Child("key"), warnings);
    for (int j = 0; j < requirement.values_size(); ++j) {
      const absl::string_view problem = CheckLabelValue(requirement.values(j));
      if (problem.empty()) continue;
      warnings.Add(list_path.Index(i).Child("values").Index(j),
                   absl::StrCat("no label can have this value: ", problem));
    }
  }
}

void WarnOfNodeAffinity(const v1::NodeAffinity& affinity, const FieldPath& path,
                        BoundedWarnings& warnings) {
  const auto& required = affinity.required_during_scheduling_ignored_during_execution();
  for (int i = 0; i < required.node_selector_terms_size(); ++i) {
    WarnOfNodeTerm(required.node_selector_terms(i),
                   path.Child(kRequiredTerms).Child("nodeSelectorTerms").Index(i), warnings);
  }
  const auto& preferred = affinity.preferred_during_scheduling_ignored_during_execution();
  for (int i = 0; i < preferred.size(); ++i) {
    WarnOfNodeTerm(preferred[i].preference(),
                   path.Child(kPreferredTerms).Index(i).Child("preference"), warnings);
  }
}

template <typename Term>
void WarnOfMissingSelector(const Term& term, const FieldPath& path, BoundedWarnings& warnings) {
  if (term.has_label_selector()) return;
  warnings.Add(path.Child("labelSelector"),
               "it is missing, so no pod matches; {} matches every pod");
}

template <typename Affinity>
void WarnOfPodAffinity(const Affinity& affinity, const FieldPath& path, BoundedWarnings& warnings) {
  const auto& required = affinity.required_during_scheduling_ignored_during_execution();
  for (int i = 0; i < required.size(); ++i) {
    WarnOfMissingSelector(required[i], path.Child(kRequiredTerms).Index(i), warnings);
  }
  const auto& preferred = affinity.preferred_during_scheduling_ignored_during_execution();
  for (int i = 0; i < preferred.size(); ++i) {
    WarnOfMissingSelector(preferred[i].pod_affinity_term(),
                          path.Child(kPreferredTerms).Index(i).Child("podAffinityTerm"), warnings);
  }
}

void WarnOfPlacement(const v1::PodSpec& spec, const FieldPath& path, BoundedWarnings& warnings) {
  for (const auto* label : SortedEntries(spec.node_selector())) {
    WarnOfNodeLabel(label->first, path.Child("nodeSelector").Key(label->first), warnings);
  }
  const FieldPath affinity = path.Child("affinity");
  WarnOfNodeAffinity(spec.affinity().node_affinity(), affinity.Child("nodeAffinity"), warnings);
  WarnOfPodAffinity(spec.affinity().pod_affinity(), affinity.Child("podAffinity"), warnings);
  WarnOfPodAffinity(spec.affinity().pod_anti_affinity(), affinity.Child("podAntiAffinity"),
                    warnings);
  const FieldPath spread = path.Child("topologySpreadConstraints");
  for (int i = 0; i < spec.topology_spread_constraints_size(); ++i) {
    const v1::TopologySpreadConstraint& constraint = spec.topology_spread_constraints(i);
    WarnOfNodeLabel(constraint.topology_key(), spread.Index(i).Child("topologyKey"), warnings);
    WarnOfMissingSelector(constraint, spread.Index(i), warnings);
  }
}

void WarnOfAnnotations(const StringMap& annotations, const v1::PodSpec& spec, const FieldPath& path,
                       BoundedWarnings& warnings) {
  for (const auto* annotation : SortedEntries(annotations)) {
    const std::string& key = annotation->first;
    if (key == "scheduler.alpha.kubernetes.io/critical-pod") {
      warnings.Add(path.Key(key), "it has no effect; use priorityClassName");
    } else if (IsOneOf(key, {"security.alpha.kubernetes.io/sysctls",
                             "security.alpha.kubernetes.io/unsafe-sysctls"})) {
      warnings.Add(path.Key(key), "it has no effect; use securityContext.sysctls");
    } else if ((key == "seccomp.security.alpha.kubernetes.io/pod" &&
                !spec.security_context().has_seccomp_profile()) ||
               absl::StartsWith(key, kSeccompAnnotationPrefix)) {
      warnings.Add(path.Key(key), "it has no effect; use securityContext.seccompProfile");
    } else if (absl::StartsWith(key, kAppArmorAnnotationPrefix)) {
      warnings.Add(path.Key(key), "it is deprecated; use securityContext.appArmorProfile");
    }
  }
}

void WarnOfFractionalBytes(const ResourceList& list_path, const FieldPath& path,
                           BoundedWarnings& warnings) {
  for (const std::string name : {"ephemeral-storage", "memory", "storage"}) {
    const auto amount = list_path.find(name);
    if (amount == list_path.end() || Quantity::ParseOrZero(amount->second.value()).IsInteger()) {
      continue;
    }
    warnings.Add(
        path.Key(name),
        absl::StrCat(amount->second.value(),
                     " is not a whole number of bytes; m means a thousandth, and Mi a mebibyte"));
  }
}

// The files of one volume. No two may have the same path, and none may lie inside another.
class FileTree {
 public:
  template <typename Items>
  void AddItems(const Items& items) {
    for (const auto& item : items) Add(item.path());
  }

  void Add(absl::string_view path) {
    if (path.empty()) return;
    const std::string folder = absl::StrCat(absl::StripSuffix(path, "/"), "/");
    if (!folders_.insert(folder).second) repeated_ = folder;
  }

  // Returns a path that overlaps another, or an empty view if none does.
  absl::string_view Overlap() const {
    absl::string_view previous;
    for (const std::string& folder : folders_) {
      if (!previous.empty() && absl::StartsWith(folder, previous)) {
        return absl::StripSuffix(previous, "/");
      }
      previous = folder;
    }
    return absl::StripSuffix(repeated_, "/");
  }

 private:
  // Each path with a slash at its end, so that a path is a prefix of exactly those that lie inside
  // it.
  absl::btree_set<std::string> folders_;
  std::string repeated_;  // The last path that was added twice.
};

void WarnOfVolume(const v1::VolumeSource& source, const FieldPath& path,
                  BoundedWarnings& warnings) {
  const std::pair<bool, absl::string_view> retired[] = {
      {source.has_photon_persistent_disk(), "photonPersistentDisk"},
      {source.has_git_repo(), "gitRepo"},
      {source.has_scale_io(), "scaleIO"},
      {source.has_flocker(), "flocker"},
      {source.has_storageos(), "storageos"},
      {source.has_quobyte(), "quobyte"},
      {source.has_glusterfs(), "glusterfs"},
      {source.has_cephfs(), "cephfs"},
      {source.has_rbd(), "rbd"},
  };
  for (const auto& [is_set, name] : retired) {
    if (is_set) warnings.Add(path.Child(name), "Kubernetes has retired this kind of volume");
  }
  WarnOfFractionalBytes(source.ephemeral().volume_claim_template().spec().resources().requests(),
                        path.Child("ephemeral.volumeClaimTemplate.spec.resources.requests"),
                        warnings);

  FileTree files;
  files.AddItems(source.config_map().items());
  files.AddItems(source.secret().items());
  files.AddItems(source.downward_api().items());
  for (int i = 0; i < source.projected().sources_size(); ++i) {
    const v1::VolumeProjection& projection = source.projected().sources(i);
    if (projection.ByteSizeLong() == 0) {
      warnings.Add(path.Child("projected.sources").Index(i), "this entry names no source");
    }
    files.AddItems(projection.config_map().items());
    files.AddItems(projection.secret().items());
    files.AddItems(projection.downward_api().items());
    files.Add(projection.service_account_token().path());
  }
  if (const absl::string_view overlap = files.Overlap(); !overlap.empty()) {
    warnings.Add(path, absl::StrCat("the path ", overlap, " overlaps that of another file"));
  }
}

void WarnOfHiddenVariables(const Repeated<v1::EnvVar>& variables, const FieldPath& list_path,
                           BoundedWarnings& warnings) {
  NameSet names;
  for (int i = 0; i < variables.size(); ++i) {
    const std::string& name = variables[i].name();
    if (names.insert(name).second) continue;
    warnings.Add(list_path.Index(i),
                 absl::StrCat("it hides an earlier ", name, ", and apply may drop one of them"));
  }
}

// Whether two declarations of one container port and protocol are duplicates, given how the host
// exposes each.
bool AreDuplicatePorts(const v1::ContainerPort& a, const v1::ContainerPort& b) {
  if (a.host_port() != b.host_port()) return a.host_port() == 0 || b.host_port() == 0;
  return a.host_ip() == b.host_ip() || a.host_ip().empty() || b.host_ip().empty();
}

// The ports of all of a pod's containers, which share one address.
class PortTable {
 public:
  void Add(const v1::ContainerPort& port, const FieldPath& path, BoundedWarnings& warnings) {
    if (!port.host_ip().empty() && port.host_port() == 0) {
      warnings.Add(path, "hostIP has no effect without hostPort");
    }
    const bool is_new_name = port.name().empty() || names_.insert(port.name()).second;
    if (!is_new_name) {
      warnings.Add(path, absl::StrCat("an earlier port is named ", port.name(),
                                      " too, and Services and probes will pick that one"));
    }
    const auto [first, is_new] =
        ports_.try_emplace({port.protocol(), port.container_port()}, &port);
    if (is_new) return;
    if (AreDuplicatePorts(*first->second, port)) {
      warnings.Add(path, absl::StrCat("port ", port.container_port(), "/", port.protocol(),
                                      " is declared twice"));
    }
  }

 private:
  NameSet names_;
  absl::flat_hash_map<std::pair<absl::string_view, int>, const v1::ContainerPort*> ports_;
};

void WarnOfContainers(const v1::PodSpec& spec, const FieldPath& path, BoundedWarnings& warnings) {
  PortTable ports;
  VisitContainers(spec, path, [&](const v1::Container& container, const FieldPath& container_path) {
    WarnOfFractionalBytes(container.resources().limits(), container_path.Child("resources.limits"),
                          warnings);
    WarnOfFractionalBytes(container.resources().requests(),
                          container_path.Child("resources.requests"), warnings);
    WarnOfHiddenVariables(container.env(), container_path.Child("env"), warnings);
    for (int i = 0; i < container.ports_size(); ++i) {
      ports.Add(container.ports(i), container_path.Child("ports").Index(i), warnings);
    }
  });
}

void WarnOfAddress(absl::string_view ip, const FieldPath& path, BoundedWarnings& warnings) {
  if (IsAmbiguousIp(ip)) warnings.Add(path, "write it as plain IPv4, with no leading zeros");
}

// Warns of mistakes in hostAliases, nameservers and imagePullSecrets.
void WarnOfLists(const v1::PodSpec& spec, const FieldPath& path, BoundedWarnings& warnings) {
  NameSet addresses;
  const FieldPath aliases = path.Child("hostAliases");
  for (int i = 0; i < spec.host_aliases_size(); ++i) {
    const std::string& ip = spec.host_aliases(i).ip();
    if (!addresses.insert(ip).second) {
      warnings.Add(aliases.Index(i).Child("ip"), "it is listed twice");
    }
    WarnOfAddress(ip, aliases.Index(i).Child("ip"), warnings);
  }
  for (int i = 0; i < spec.dns_config().nameservers_size(); ++i) {
    WarnOfAddress(spec.dns_config().nameservers(i), path.Child("dnsConfig.nameservers").Index(i),
                  warnings);
  }
  NameSet names;
  const FieldPath secrets = path.Child("imagePullSecrets");
  for (int i = 0; i < spec.image_pull_secrets_size(); ++i) {
    const std::string& name = spec.image_pull_secrets(i).name();
    if (!names.insert(name).second) {
      warnings.Add(secrets.Index(i).Child("name"), "it is listed twice");
    }
    if (name.empty()) warnings.Add(secrets.Index(i).Child("name"), "it is empty");
  }
}

}  // namespace

void WarnOfPod(const v1::ObjectMeta& metadata, const v1::PodSpec& spec,
               const FieldPath& metadata_path, const FieldPath& spec_path,
               std::vector<std::string>& warnings) {
  BoundedWarnings bounded(warnings);
  WarnOfPlacement(spec, spec_path, bounded);
  WarnOfAnnotations(metadata.annotations(), spec, metadata_path.Child("annotations"), bounded);
  for (int i = 0; i < spec.volumes_size(); ++i) {
    WarnOfVolume(spec.volumes(i).volume_source(), spec_path.Child("volumes").Index(i), bounded);
  }
  WarnOfContainers(spec, spec_path, bounded);
  WarnOfLists(spec, spec_path, bounded);
  if (spec.termination_grace_period_seconds() < 0) {
    bounded.Add(spec_path.Child("terminationGracePeriodSeconds"), "it is negative, so pods get 1");
  }
}

void WarnOfClaimSpec(const v1::PersistentVolumeClaimSpec& spec, const FieldPath& path,
                     std::vector<std::string>& warnings) {
  BoundedWarnings bounded(warnings);
  WarnOfFractionalBytes(spec.resources().requests(), path.Child("resources.requests"), bounded);
  WarnOfFractionalBytes(spec.resources().limits(), path.Child("resources.limits"), bounded);
}

}  // namespace pinnace
