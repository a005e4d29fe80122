#include "libs/contracts/unsupported.h"

#include <map>
#include <optional>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include "libs/base/text.h"
#include "libs/object/kind.h"

namespace pinnace {
namespace {

constexpr size_t kMostUnsupportedSettings = 10;

struct AllowList {
  absl::string_view fields;  // With any value. Spaces separate them.
  std::map<absl::string_view, std::vector<absl::string_view>> only_as;  // With these values.
};

// Null for a message that has nothing to refuse.
const AllowList* AllowListOf(const Message& message) {
  static const auto& lists = *new std::map<absl::string_view, AllowList>{
      {"PodSpec",
       {"volumes initContainers containers restartPolicy terminationGracePeriodSeconds "
        "activeDeadlineSeconds dnsPolicy dnsConfig nodeSelector nodeName affinity tolerations "
        "schedulerName schedulingGates topologySpreadConstraints priority priorityClassName "
        "preemptionPolicy serviceAccount serviceAccountName automountServiceAccountToken "
        "hostNetwork hostPID hostIPC shareProcessNamespace securityContext imagePullSecrets "
        "hostname subdomain setHostnameAsFQDN hostAliases readinessGates enableServiceLinks "
        "overhead resources os",
        {{"hostUsers", {"true"}}}}},
      {"PodOS", {"", {{"name", {"linux"}}}}},
      {"Container",
       {"name image imagePullPolicy command args workingDir ports env envFrom resources "
        "resizePolicy restartPolicy volumeMounts livenessProbe readinessProbe startupProbe "
        "lifecycle terminationMessagePath terminationMessagePolicy securityContext stdin "
        "stdinOnce tty"}},
      {"PodSecurityContext",
       {"runAsUser runAsGroup runAsNonRoot supplementalGroups fsGroup fsGroupChangePolicy sysctls "
        "seccompProfile appArmorProfile",
        {{"supplementalGroupsPolicy", {"Merge"}}}}},
      {"SecurityContext",
       {"runAsUser runAsGroup runAsNonRoot capabilities readOnlyRootFilesystem "
        "allowPrivilegeEscalation seccompProfile appArmorProfile",
        {{"privileged", {"false"}}, {"procMount", {"Default"}}}}},
      {"SeccompProfile", {"", {{"type", {"RuntimeDefault", "Unconfined"}}}}},
      {"Volume", {"name volumeSource"}},
      // Each is a case of the agent's SetUpVolume().
      {"VolumeSource",
       {"emptyDir hostPath configMap secret downwardAPI projected persistentVolumeClaim"}},
      {"EmptyDirVolumeSource", {"sizeLimit", {{"medium", {"Memory"}}}}},
      {"ProjectedVolumeSource", {"sources defaultMode"}},
      {"VolumeProjection", {"configMap secret downwardAPI"}},
      {"VolumeMount",
       {"name mountPath readOnly subPath subPathExpr",
        {{"mountPropagation", {"None", "HostToContainer"}},
         {"recursiveReadOnly", {"Disabled", "IfPossible"}}}}},
  };
  const auto found = lists.find(message.GetDescriptor()->name());
  return found == lists.end() ? nullptr : &found->second;
}

// Those that cannot reach beyond the pod, which are all that a kubelet allows by default.
constexpr absl::string_view kSafeSysctls[] = {
    "kernel.shm_rmid_forced",           "net.ipv4.ip_local_port_range",
    "net.ipv4.ip_local_reserved_ports", "net.ipv4.ip_unprivileged_port_start",
    "net.ipv4.ping_group_range",        "net.ipv4.tcp_fin_timeout",
    "net.ipv4.tcp_keepalive_intvl",     "net.ipv4.tcp_keepalive_probes",
    "net.ipv4.tcp_keepalive_time",      "net.ipv4.tcp_rmem",
    "net.ipv4.tcp_syncookies",          "net.ipv4.tcp_wmem",
};

std::optional<std::string> WhyNotAllowed(const AllowList& list, const Message& message,
                                         const google::protobuf::FieldDescriptor& field) {
  const auto& reflection = *message.GetReflection();
  if (const auto values = list.only_as.find(field.json_name()); values != list.only_as.end()) {
    std::string value;
    if (field.type() == google::protobuf::FieldDescriptor::TYPE_BOOL) {
      value = reflection.GetBool(message, &field) ? "true" : "false";
    } else {
      value = reflection.GetString(message, &field);
    }
    if (absl::c_linear_search(values->second, value)) return std::nullopt;
    return absl::StrCat(QuotedExcerpt(value), " is not supported; use ",
                        absl::StrJoin(values->second, " or "));
  }
  for (const absl::string_view allowed : absl::StrSplit(list.fields, ' ')) {
    if (allowed == field.json_name()) return std::nullopt;
  }
  // `seLinuxOptions: {}` asks for nothing.
  if (field.message_type() != nullptr && !field.is_repeated() &&
      reflection.GetMessage(message, &field).ByteSizeLong() == 0) {
    return std::nullopt;
  }
  return "not supported; remove it";
}

void FindUnsupported(const Message& message, const std::string& path,
                     std::vector<UnsupportedSetting>& found) {
  if (found.size() >= kMostUnsupportedSettings) return;
  if (const auto* sysctl = dynamic_cast<const v1::Sysctl*>(&message)) {
    const std::string name = absl::StrReplaceAll(sysctl->name(), {{"/", "."}});
    if (absl::c_linear_search(kSafeSysctls, name)) return;
    found.push_back({path, QuotedExcerpt(name) + " is not among the safe sysctls; remove it"});
  }
  const AllowList* list = AllowListOf(message);
  if (list == nullptr) return;

  const auto& reflection = *message.GetReflection();
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const google::protobuf::FieldDescriptor* field : fields) {
    // In a manifest, a source's fields are the volume's own.
    const bool inlined = field->message_type() == v1::VolumeSource::descriptor();
    const std::string child = inlined ? path : absl::StrCat(path, ".", field->json_name());
    if (std::optional<std::string> problem = WhyNotAllowed(*list, message, *field)) {
      found.push_back({child, *std::move(problem)});
    } else if (field->message_type() == nullptr || field->is_map()) {
      continue;
    } else if (!field->is_repeated()) {
      FindUnsupported(reflection.GetMessage(message, field), child, found);
    } else {
      for (int i = 0; i < reflection.FieldSize(message, field); ++i) {
        FindUnsupported(reflection.GetRepeatedMessage(message, field, i),
                        absl::StrCat(child, "[", i, "]"), found);
      }
    }
  }
}

}  // namespace

std::vector<UnsupportedSetting> UnsupportedSettingsOf(const v1::PodSpec& spec,
                                                      absl::string_view path) {
  std::vector<UnsupportedSetting> found;
  FindUnsupported(spec, std::string(path), found);
  return found;
}

}  // namespace pinnace
