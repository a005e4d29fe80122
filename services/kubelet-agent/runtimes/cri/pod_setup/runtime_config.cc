#include "services/kubelet-agent/runtimes/cri/pod_setup/runtime_config.h"

#include <algorithm>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include "libs/base/text.h"
#include "libs/checks/checks.h"
#include "libs/views/qos.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/downward_api.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/pod_dns.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/security_context.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/variables.h"

namespace pinnace::kubelet_agent {
namespace {

void AddPodLabels(const v1::Pod& pod, google::protobuf::Map<std::string, std::string>& labels) {
  labels[kPodUidLabel] = pod.metadata().uid();
  labels[kPodNameLabel] = pod.metadata().name();
  labels[kPodNamespaceLabel] = pod.metadata().namespace_();
}

void AddHostPorts(const v1::Container& container, cri::PodSandboxConfig& config) {
  for (const v1::ContainerPort& port : container.ports()) {
    if (port.host_port() == 0) continue;
    cri::PortMapping& mapping = *config.add_port_mappings();
    cri::Protocol protocol = cri::TCP;
    cri::Protocol_Parse(port.protocol(), &protocol);
    mapping.set_protocol(protocol);
    mapping.set_container_port(port.container_port());
    mapping.set_host_port(port.host_port());
    mapping.set_host_ip(port.host_ip());
  }
}

// Returns the container's oom_score_adj, with the kubelet's numbers. When the node runs out of
// memory, the containers that requested the least of it are killed first.
int64_t OomScoreOf(const v1::PodSpec& spec, int64_t request, int64_t node_memory) {
  constexpr int64_t kGuaranteedScore = -997;
  constexpr int64_t kBestEffortScore = 1000;
  constexpr int64_t kLowestBurstableScore = 3;
  const absl::string_view qos = QosClassOf(spec);
  if (qos == "Guaranteed") return kGuaranteedScore;
  if (qos == "BestEffort") return kBestEffortScore;
  const double share =
      node_memory > 0 ? static_cast<double>(request) / static_cast<double>(node_memory) : 0;
  const auto thousandths = static_cast<int64_t>(1000 * std::min(share, 1.0));
  return std::clamp(kBestEffortScore - thousandths, kLowestBurstableScore, kBestEffortScore - 1);
}

// Adds each of `words` to `expanded` with its variables replaced, and counts them in `bytes`.
absl::Status AddExpanded(const google::protobuf::RepeatedPtrField<std::string>& words,
                         const KeyValues& variables,
                         google::protobuf::RepeatedPtrField<std::string>& expanded, size_t& bytes) {
  for (const std::string& word : words) {
    std::string text = ExpandVariables(word, variables).text;
    bytes += text.size();
    if (bytes > kMaxExpandedBytes) {
      return absl::InvalidArgumentError(
          "command and args come to more than 2 MiB; put large values in a volume");
    }
    expanded.Add(std::move(text));
  }
  return absl::OkStatus();
}

cri::LinuxContainerResources LinuxResourcesOf(const v1::Container& container,
                                              const PodInputs& inputs) {
  // The kernel's bounds: shares from 2 to those of 256 cores, and a quota from 1 ms.
  constexpr int64_t kMinShares = 2;
  constexpr int64_t kSharesPerCore = 1024;
  constexpr int64_t kMaxMillicores = 256'000;
  constexpr int64_t kPeriodMicros = 100'000;
  constexpr int64_t kMinQuotaMillicores = 10;
  constexpr int64_t kMaxQuotaMillicores = 100'000'000;
  const v1::PodSpec& spec = inputs.pod.spec();
  Amounts requests = AmountsOf(container.resources().requests());
  Amounts node = inputs.allocatable;

  cri::LinuxContainerResources resources;
  const int64_t shares = std::min(requests["cpu"], kMaxMillicores) * kSharesPerCore / 1000;
  resources.set_cpu_shares(std::max(kMinShares, shares));
  if (const int64_t limit = LimitOf(spec, container, "cpu"); limit > 0) {
    resources.set_cpu_period(kPeriodMicros);
    const int64_t millicores = std::clamp(limit, kMinQuotaMillicores, kMaxQuotaMillicores);
    resources.set_cpu_quota(millicores * kPeriodMicros / 1000);
  }
  resources.set_memory_limit_in_bytes(LimitOf(spec, container, "memory"));
  resources.set_oom_score_adj(OomScoreOf(spec, requests["memory"], node["memory"]));
  return resources;
}

}  // namespace

cri::PodSandboxConfig SandboxConfigOf(const v1::Pod& pod, uint32_t attempt,
                                      absl::string_view node_resolv_conf) {
  const v1::PodSpec& spec = pod.spec();
  cri::PodSandboxConfig config;
  cri::PodSandboxMetadata& metadata = *config.mutable_metadata();
  metadata.set_name(pod.metadata().name());
  metadata.set_namespace_(pod.metadata().namespace_());
  metadata.set_uid(pod.metadata().uid());
  metadata.set_attempt(attempt);
  *config.mutable_labels() = pod.metadata().labels();
  AddPodLabels(pod, *config.mutable_labels());

  config.set_hostname(KernelHostnameOf(pod));
  *config.mutable_dns_config() = DnsConfigOf(pod, node_resolv_conf);
  for (const v1::Container& container : spec.init_containers()) {
    if (IsSidecar(container)) AddHostPorts(container, config);
  }
  for (const v1::Container& container : spec.containers()) AddHostPorts(container, config);

  cri::LinuxPodSandboxConfig& on_linux = *config.mutable_linux();
  *on_linux.mutable_security_context() = SandboxSecurityOf(spec);
  for (const v1::Sysctl& sysctl : spec.security_context().sysctls()) {
    const std::string dotted_name = absl::StrReplaceAll(sysctl.name(), {{"/", "."}});
    (*on_linux.mutable_sysctls())[dotted_name] = sysctl.value();
  }
  return config;
}

absl::StatusOr<cri::ContainerConfig> ContainerConfigOf(const v1::Container& container,
                                                       const ContainerLaunch& launch,
                                                       const PodInputs& inputs,
                                                       const KeyValues& variables) {
  cri::ContainerConfig config;
  config.mutable_metadata()->set_name(container.name());
  config.mutable_metadata()->set_attempt(launch.attempt);
  config.mutable_image()->set_image(launch.image.id());
  AddPodLabels(inputs.pod, *config.mutable_labels());
  (*config.mutable_labels())[kContainerNameLabel] = container.name();

  size_t bytes = 0;
  absl::Status expanded =
      AddExpanded(container.command(), variables, *config.mutable_command(), bytes);
  if (!expanded.ok()) return expanded;
  expanded = AddExpanded(container.args(), variables, *config.mutable_args(), bytes);
  if (!expanded.ok()) return expanded;
  for (const auto& [name, value] : variables) {
    cri::KeyValue& variable = *config.add_envs();
    variable.set_key(name);
    variable.set_value(value);
  }
  config.set_working_dir(container.working_dir());
  config.set_open_stdin(container.stdin());
  config.set_stdin_once(container.stdin_once());
  config.set_tty(container.tty());

  auto security = ContainerSecurityOf(inputs.pod.spec(), container, launch.image);
  if (!security.ok()) return security.status();
  *config.mutable_linux()->mutable_security_context() = *std::move(security);
  cri::LinuxContainerResources& resources = *config.mutable_linux()->mutable_resources();
  resources = LinuxResourcesOf(container, inputs);
  // With this setting an OOM kill takes all of the container's processes, not just the largest.
  if (launch.cgroup_v2) (*resources.mutable_unified())["memory.oom.group"] = "1";
  return config;
}

absl::StatusOr<std::string> SubPathOf(const v1::VolumeMount& mount, const KeyValues& variables) {
  if (mount.sub_path_expr().empty()) return mount.sub_path();
  const Expansion path = ExpandVariables(mount.sub_path_expr(), variables);
  std::string problem(CheckDescendingPath(path.text));
  if (path.text.size() > kMaxExpandedBytes) problem = "it is too long for a path";
  if (!path.without_value.empty()) {
    problem = absl::StrCat("the variable ", QuotedExcerpt(path.without_value[0]), " has no value");
  }
  if (problem.empty()) return path.text;
  return absl::InvalidArgumentError(
      absl::StrCat("subPathExpr ", QuotedExcerpt(mount.sub_path_expr()), ": ", problem));
}

}  // namespace pinnace::kubelet_agent
