#include "libs/kinds/core/pod_defaults.h"

#include <string>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include "libs/kinds/common/resource_rules.h"
#include "libs/kinds/core/containers.h"
#include "libs/object/well_known.h"

namespace pinnace {
namespace {

constexpr int32_t kDefaultFileMode = 0644;
constexpr int64_t kDefaultTokenSeconds = 3600;
constexpr int64_t kDefaultGraceSeconds = 30;

void SetIfEmpty(std::string* field, const char* value) {
  if (field->empty()) *field = value;
}

// Whether `path` is a valid image name without its host, tag and digest, such as "library/nginx".
bool IsRepositoryPath(absl::string_view path) {
  const auto is_lower_or_digit = [](char c) {
    return absl::ascii_islower(c) || absl::ascii_isdigit(c);
  };
  const auto is_allowed = [&](char c) {
    return is_lower_or_digit(c) || c == '.' || c == '_' || c == '-';
  };
  for (absl::string_view segment : absl::StrSplit(path, '/')) {
    if (segment.empty() || !is_lower_or_digit(segment.front()) ||
        !is_lower_or_digit(segment.back()) || !absl::c_all_of(segment, is_allowed)) {
      return false;
    }
  }
  return true;
}

// Whether `image` is a well-formed [HOST/]PATH[:TAG][@DIGEST] that has the tag "latest", or implies
// that tag by having neither a tag nor a digest.
bool MeansLatest(absl::string_view image) {
  const size_t at_sign = image.find('@');
  const bool has_digest = at_sign != absl::string_view::npos;
  absl::string_view name = image.substr(0, at_sign);
  if (const size_t slash = name.find('/'); slash != absl::string_view::npos) {
    const absl::string_view first_segment = name.substr(0, slash);
    const bool is_host = first_segment.find_first_of(".:") != absl::string_view::npos ||
                         absl::c_any_of(first_segment, absl::ascii_isupper);
    if (is_host) name.remove_prefix(slash + 1);
  }
  const size_t colon = name.find(':');
  const bool has_tag = colon != absl::string_view::npos;
  const bool is_latest = has_tag ? name.substr(colon + 1) == "latest" : !has_digest;
  return is_latest && IsRepositoryPath(name.substr(0, colon));
}

void DefaultHttpGet(v1::HTTPGetAction& action) {
  SetIfEmpty(action.mutable_path(), "/");
  SetIfEmpty(action.mutable_scheme(), "HTTP");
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

// Fills in the defaults of a downward API reference, in a variable's source or in a volume's file.
template <typename Source>
void DefaultFieldReferences(Source& source) {
  if (source.has_field_ref()) SetIfEmpty(source.mutable_field_ref()->mutable_api_version(), "v1");
  if (source.has_resource_field_ref()) {
    SetIfEmpty(source.mutable_resource_field_ref()->mutable_divisor()->mutable_value(), "0");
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
  SetIfEmpty(container.mutable_termination_message_path(), "/dev/termination-log");
  SetIfEmpty(container.mutable_termination_message_policy(), "File");
  for (v1::ContainerPort& port : *container.mutable_ports()) {
    SetIfEmpty(port.mutable_protocol(), "TCP");
  }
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
      source.mutable_service_account_token()->set_expiration_seconds(kDefaultTokenSeconds);
    }
  }
}

void DefaultDrivers(v1::VolumeSource& source) {
  if (source.has_iscsi()) SetIfEmpty(source.mutable_iscsi()->mutable_iscsi_interface(), "default");
  if (source.has_rbd()) {
    SetIfEmpty(source.mutable_rbd()->mutable_pool(), "rbd");
    SetIfEmpty(source.mutable_rbd()->mutable_user(), "admin");
    SetIfEmpty(source.mutable_rbd()->mutable_keyring(), "/etc/ceph/keyring");
  }
  if (source.has_azure_disk()) {
    v1::AzureDiskVolumeSource& disk = *source.mutable_azure_disk();
    if (!disk.has_caching_mode()) disk.set_caching_mode("ReadWrite");
    if (!disk.has_kind()) disk.set_kind("Shared");
    if (!disk.has_fs_type()) disk.set_fs_type("ext4");
    if (!disk.has_read_only()) disk.set_read_only(false);
  }
  if (source.has_scale_io()) {
    SetIfEmpty(source.mutable_scale_io()->mutable_storage_mode(), "ThinProvisioned");
    SetIfEmpty(source.mutable_scale_io()->mutable_fs_type(), "xfs");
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

// Makes podIP and the first of podIPs agree. When they differ, podIP wins.
void ReconcilePodIps(v1::PodStatus& status) {
  if (status.pod_ip().empty()) {
    if (!status.pod_ips().empty()) status.set_pod_ip(status.pod_ips(0).ip());
  } else if (status.pod_ips().empty() || status.pod_ips(0).ip() != status.pod_ip()) {
    status.clear_pod_ips();
    status.add_pod_ips()->set_ip(status.pod_ip());
  }
}

}  // namespace

void DefaultPodSpec(v1::PodSpec& spec) {
  SetIfEmpty(spec.mutable_dns_policy(), "ClusterFirst");
  SetIfEmpty(spec.mutable_restart_policy(), "Always");
  SetIfEmpty(spec.mutable_scheduler_name(), kDefaultScheduler);
  spec.mutable_security_context();  // The default is an empty one.
  if (!spec.has_termination_grace_period_seconds()) {
    spec.set_termination_grace_period_seconds(kDefaultGraceSeconds);
  }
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

}  // namespace pinnace
