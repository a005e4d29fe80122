#include "libs/kinds/core/pod_defaults.h"

#include <algorithm>
#include <optional>
#include <string>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "libs/checks/checks.h"
#include "libs/kinds/common/resource_rules.h"
#include "libs/object/equality.h"
#include "libs/object/labels.h"
#include "libs/object/well_known.h"

namespace pinnace {
namespace {

constexpr int32_t kDefaultFileMode = 0644;

void Fill(std::string* field, const char* value) {
  if (field->empty()) *field = value;
}

bool IsRepositoryPath(absl::string_view path) {
  const auto is_plain = [](char c) { return absl::ascii_islower(c) || absl::ascii_isdigit(c); };
  const auto is_allowed = [&](char c) { return is_plain(c) || c == '.' || c == '_' || c == '-'; };
  for (absl::string_view step : absl::StrSplit(path, '/')) {
    if (step.empty() || !is_plain(step.front()) || !is_plain(step.back()) ||
        !absl::c_all_of(step, is_allowed)) {
      return false;
    }
  }
  return true;
}

// Whether a well-formed [HOST/]PATH[:TAG][@DIGEST] names the tag "latest", or implies it.
bool MeansLatest(absl::string_view image) {
  const size_t at = image.find('@');
  absl::string_view name = image.substr(0, at);
  if (const size_t slash = name.find('/'); slash != absl::string_view::npos) {
    const absl::string_view host = name.substr(0, slash);
    if (host.find_first_of(".:") != absl::string_view::npos ||
        absl::c_any_of(host, absl::ascii_isupper)) {
      name.remove_prefix(slash + 1);
    }
  }
  const size_t colon = name.find(':');
  const bool latest = colon == absl::string_view::npos ? at == absl::string_view::npos
                                                       : name.substr(colon + 1) == "latest";
  return latest && IsRepositoryPath(name.substr(0, colon));
}

void DefaultHttpGet(v1::HTTPGetAction& action) {
  Fill(action.mutable_path(), "/");
  Fill(action.mutable_scheme(), "HTTP");
}

void DefaultProbe(v1::Probe& probe) {
  if (probe.timeout_seconds() == 0) probe.set_timeout_seconds(1);
  if (probe.period_seconds() == 0) probe.set_period_seconds(10);
  if (probe.success_threshold() == 0) probe.set_success_threshold(1);
  if (probe.failure_threshold() == 0) probe.set_failure_threshold(3);
  if (probe.handler().has_http_get()) DefaultHttpGet(*probe.mutable_handler()->mutable_http_get());
  if (probe.handler().has_grpc() && !probe.handler().grpc().has_service()) {
    probe.mutable_handler()->mutable_grpc()->set_service("");
  }
}

void DefaultLifecycle(v1::Lifecycle& lifecycle) {
  if (lifecycle.post_start().has_http_get()) {
    DefaultHttpGet(*lifecycle.mutable_post_start()->mutable_http_get());
  }
  if (lifecycle.pre_stop().has_http_get()) {
    DefaultHttpGet(*lifecycle.mutable_pre_stop()->mutable_http_get());
  }
}

// For a variable's source or a file, either of which may show a field of the pod.
template <typename Source>
void DefaultFieldReferences(Source& source) {
  if (source.has_field_ref()) Fill(source.mutable_field_ref()->mutable_api_version(), "v1");
  if (source.has_resource_field_ref()) {
    Fill(source.mutable_resource_field_ref()->mutable_divisor()->mutable_value(), "0");
  }
}

template <typename Requirements>
void RoundRequirements(Requirements& resources) {
  RoundResources(*resources.mutable_limits());
  RoundResources(*resources.mutable_requests());
}

void DefaultContainer(v1::Container& container) {
  if (container.image_pull_policy().empty()) {
    container.set_image_pull_policy(MeansLatest(container.image()) ? "Always" : "IfNotPresent");
  }
  Fill(container.mutable_termination_message_path(), "/dev/termination-log");
  Fill(container.mutable_termination_message_policy(), "File");
  for (v1::ContainerPort& port : *container.mutable_ports()) Fill(port.mutable_protocol(), "TCP");
  for (v1::EnvVar& variable : *container.mutable_env()) {
    if (variable.has_value_from()) DefaultFieldReferences(*variable.mutable_value_from());
  }
  if (container.has_resources()) RoundRequirements(*container.mutable_resources());
  if (container.has_liveness_probe()) DefaultProbe(*container.mutable_liveness_probe());
  if (container.has_readiness_probe()) DefaultProbe(*container.mutable_readiness_probe());
  if (container.has_startup_probe()) DefaultProbe(*container.mutable_startup_probe());
  if (container.has_lifecycle()) DefaultLifecycle(*container.mutable_lifecycle());
}

template <typename Source>
void DefaultMode(Source& source) {
  if (!source.has_default_mode()) source.set_default_mode(kDefaultFileMode);
}

void DefaultProjected(v1::ProjectedVolumeSource& projected) {
  DefaultMode(projected);
  for (v1::VolumeProjection& source : *projected.mutable_sources()) {
    if (source.has_downward_api()) {
      for (auto& file : *source.mutable_downward_api()->mutable_items()) {
        DefaultFieldReferences(file);
      }
    }
    if (source.has_service_account_token() &&
        !source.service_account_token().has_expiration_seconds()) {
      source.mutable_service_account_token()->set_expiration_seconds(3600);
    }
  }
}

void DefaultDrivers(v1::VolumeSource& source) {
  if (source.has_iscsi()) Fill(source.mutable_iscsi()->mutable_iscsi_interface(), "default");
  if (source.has_rbd()) {
    Fill(source.mutable_rbd()->mutable_pool(), "rbd");
    Fill(source.mutable_rbd()->mutable_user(), "admin");
    Fill(source.mutable_rbd()->mutable_keyring(), "/etc/ceph/keyring");
  }
  if (source.has_azure_disk()) {
    v1::AzureDiskVolumeSource& disk = *source.mutable_azure_disk();
    if (!disk.has_caching_mode()) disk.set_caching_mode("ReadWrite");
    if (!disk.has_kind()) disk.set_kind("Shared");
    if (!disk.has_fs_type()) disk.set_fs_type("ext4");
    if (!disk.has_read_only()) disk.set_read_only(false);
  }
  if (source.has_scale_io()) {
    Fill(source.mutable_scale_io()->mutable_storage_mode(), "ThinProvisioned");
    Fill(source.mutable_scale_io()->mutable_fs_type(), "xfs");
  }
}

void DefaultVolume(v1::VolumeSource& source) {
  if (source.ByteSizeLong() == 0) source.mutable_empty_dir();
  if (source.has_host_path() && !source.host_path().has_type()) {
    source.mutable_host_path()->set_type("");
  }
  if (source.has_secret()) DefaultMode(*source.mutable_secret());
  if (source.has_config_map()) DefaultMode(*source.mutable_config_map());
  if (source.has_downward_api()) {
    DefaultMode(*source.mutable_downward_api());
    for (auto& file : *source.mutable_downward_api()->mutable_items()) DefaultFieldReferences(file);
  }
  if (source.has_projected()) DefaultProjected(*source.mutable_projected());
  if (source.ephemeral().has_volume_claim_template()) {
    auto& claim = *source.mutable_ephemeral()->mutable_volume_claim_template()->mutable_spec();
    if (!claim.has_volume_mode()) claim.set_volume_mode("Filesystem");
    if (claim.has_resources()) RoundRequirements(*claim.mutable_resources());
  }
  DefaultDrivers(source);
}

template <typename Visit>
void ForEachContainer(v1::PodSpec& spec, Visit visit) {
  for (v1::Container& container : *spec.mutable_init_containers()) visit(container);
  for (v1::Container& container : *spec.mutable_containers()) visit(container);
}

template <typename T, typename Predicate>
void EraseIf(Repeated<T>& list, Predicate unwanted) {
  list.erase(std::remove_if(list.begin(), list.end(), unwanted), list.end());
}

// Their mounts go with them.
void DropImageVolumes(v1::PodSpec& spec) {
  NameSet names;
  for (const v1::Volume& volume : spec.volumes()) {
    if (volume.volume_source().has_image()) names.insert(volume.name());
  }
  if (names.empty()) return;
  ForEachContainer(spec, [&](v1::Container& container) {
    EraseIf(*container.mutable_volume_mounts(),
            [&](const v1::VolumeMount& mount) { return names.contains(mount.name()); });
  });
  EraseIf(*spec.mutable_volumes(),
          [](const v1::Volume& volume) { return volume.volume_source().has_image(); });
}

// podIP repeats the first of podIPs, and wins when the two differ.
void ReconcilePodIps(v1::PodStatus& status) {
  if (status.pod_ip().empty()) {
    if (!status.pod_ips().empty()) status.set_pod_ip(status.pod_ips(0).ip());
  } else if (status.pod_ips().empty() || status.pod_ips(0).ip() != status.pod_ip()) {
    status.clear_pod_ips();
    status.add_pod_ips()->set_ip(status.pod_ip());
  }
}

std::optional<v1::AppArmorProfile> ParseAppArmorAnnotation(absl::string_view text) {
  v1::AppArmorProfile profile;
  if (text == "runtime/default") {
    profile.set_type("RuntimeDefault");
  } else if (text == "unconfined") {
    profile.set_type("Unconfined");
  } else if (absl::ConsumePrefix(&text, "localhost/") && !text.empty()) {
    profile.set_type("Localhost");
    profile.set_localhost_profile(std::string(text));
  } else {
    return std::nullopt;
  }
  return profile;
}

void Require(const Repeated<std::string>& keys, const char* op, const StringMap& labels,
             v1::LabelSelector& selector) {
  for (const std::string& key : keys) {
    const auto label = labels.find(key);
    if (label == labels.end()) continue;
    v1::LabelSelectorRequirement& requirement = *selector.add_match_expressions();
    requirement.set_key(key);
    requirement.set_operator_(op);
    requirement.add_values(label->second);
  }
}

template <typename Affinity>
void MergeIntoTerms(const StringMap& labels, Affinity& affinity) {
  const auto merge = [&](v1::PodAffinityTerm& term) {
    if (!term.has_label_selector()) return;
    Require(term.match_label_keys(), "In", labels, *term.mutable_label_selector());
    Require(term.mismatch_label_keys(), "NotIn", labels, *term.mutable_label_selector());
  };
  for (auto& term : *affinity.mutable_required_during_scheduling_ignored_during_execution()) {
    merge(term);
  }
  for (auto& weighted : *affinity.mutable_preferred_during_scheduling_ignored_during_execution()) {
    if (weighted.has_pod_affinity_term()) merge(*weighted.mutable_pod_affinity_term());
  }
}

}  // namespace

void DefaultPodSpec(v1::PodSpec& spec) {
  Fill(spec.mutable_dns_policy(), "ClusterFirst");
  Fill(spec.mutable_restart_policy(), "Always");
  Fill(spec.mutable_scheduler_name(), kDefaultScheduler);
  spec.mutable_security_context();
  if (!spec.has_termination_grace_period_seconds()) spec.set_termination_grace_period_seconds(30);
  // serviceAccount is the older name of the same field.
  if (!spec.service_account_name().empty()) {
    spec.set_service_account(spec.service_account_name());
  } else if (!spec.service_account().empty()) {
    spec.set_service_account_name(spec.service_account());
  }
  ForEachContainer(spec, DefaultContainer);
  for (v1::Volume& volume : *spec.mutable_volumes()) DefaultVolume(*volume.mutable_volume_source());
  if (!spec.overhead().empty()) RoundResources(*spec.mutable_overhead());
  if (spec.has_resources()) RoundRequirements(*spec.mutable_resources());
}

void DefaultPod(v1::Pod& pod) {
  v1::PodSpec& spec = *pod.mutable_spec();
  DefaultPodSpec(spec);
  DefaultRequests(spec);
  if (!spec.has_enable_service_links()) spec.set_enable_service_links(true);
  if (spec.termination_grace_period_seconds() < 0) spec.set_termination_grace_period_seconds(1);
  if (spec.host_network()) {
    ForEachContainer(spec, [](v1::Container& container) {
      for (v1::ContainerPort& port : *container.mutable_ports()) {
        if (port.host_port() == 0) port.set_host_port(port.container_port());
      }
    });
  }
  if (pod.has_status()) ReconcilePodIps(*pod.mutable_status());
}

void DropGatedFields(v1::PodSpec& spec) {
  spec.clear_hostname_override();
  DropImageVolumes(spec);
  for (v1::Container& container : *spec.mutable_containers()) container.clear_restart_policy();
  for (v1::Container& container : *spec.mutable_init_containers()) {
    if (!IsSidecar(container)) container.clear_restart_policy();
  }
  ForEachContainer(spec, [](v1::Container& container) {
    container.clear_restart_policy_rules();
    if (container.lifecycle().has_stop_signal()) {
      container.mutable_lifecycle()->clear_stop_signal();
      if (container.lifecycle().ByteSizeLong() == 0) container.clear_lifecycle();
    }
    for (v1::EnvVar& variable : *container.mutable_env()) {
      if (variable.has_value_from()) variable.mutable_value_from()->clear_file_key_ref();
    }
  });
  for (v1::Volume& volume : *spec.mutable_volumes()) {
    v1::VolumeSource& source = *volume.mutable_volume_source();
    if (!source.has_projected()) continue;
    for (v1::VolumeProjection& projection : *source.mutable_projected()->mutable_sources()) {
      projection.clear_cluster_trust_bundle();
      projection.clear_pod_certificate();
    }
  }
}

void AdoptAppArmorAnnotations(v1::Pod& pod) {
  const StringMap& annotations = pod.metadata().annotations();
  if (annotations.empty() || pod.spec().os().name() == "windows") return;
  ForEachContainer(*pod.mutable_spec(), [&](v1::Container& container) {
    const auto annotation =
        annotations.find("container.apparmor.security.beta.kubernetes.io/" + container.name());
    if (annotation == annotations.end() || container.security_context().has_app_armor_profile()) {
      return;
    }
    const std::optional<v1::AppArmorProfile> profile = ParseAppArmorAnnotation(annotation->second);
    if (!profile || SameMessage(*profile, pod.spec().security_context().app_armor_profile())) {
      return;
    }
    *container.mutable_security_context()->mutable_app_armor_profile() = *profile;
  });
}

void MergeLabelKeys(v1::Pod& pod) {
  const StringMap& labels = pod.metadata().labels();
  v1::PodSpec& spec = *pod.mutable_spec();
  if (spec.affinity().has_pod_affinity()) {
    MergeIntoTerms(labels, *spec.mutable_affinity()->mutable_pod_affinity());
  }
  if (spec.affinity().has_pod_anti_affinity()) {
    MergeIntoTerms(labels, *spec.mutable_affinity()->mutable_pod_anti_affinity());
  }
  for (v1::TopologySpreadConstraint& constraint : *spec.mutable_topology_spread_constraints()) {
    if (!constraint.has_label_selector()) continue;
    Require(constraint.match_label_keys(), "In", labels, *constraint.mutable_label_selector());
  }
}

}  // namespace pinnace
