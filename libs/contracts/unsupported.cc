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

constexpr size_t kMaxUnsupportedSettings = 10;

// The fields of one message type that a pod may set.
struct AllowList {
  // The fields that may have any value, separated by spaces.
  absl::string_view fields;
  // The fields that may have only the listed values.
  std::map<absl::string_view, std::vector<absl::string_view>> restricted_fields;
};

// Returns the allow-list of a message's type, or null if all of its fields are allowed.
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
      // Each of these sources is a case in the agent's SetUpVolume().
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

// The sysctls that cannot reach beyond the pod, which are all that a kubelet allows by default.
constexpr absl::string_view kSafeSysctls[] = {
    "kernel.shm_rmid_forced",           "net.ipv4.ip_local_port_range",
    "net.ipv4.ip_local_reserved_ports", "net.ipv4.ip_unprivileged_port_start",
    "net.ipv4.ping_group_range",        "net.ipv4.tcp_fin_timeout",
    "net.ipv4.tcp_keepalive_intvl",     "net.ipv4.tcp_keepalive_probes",
    "net.ipv4.tcp_keepalive_time",      "net.ipv4.tcp_rmem",
    "net.ipv4.tcp_syncookies",          "net.ipv4.tcp_wmem",
};

// Returns why a field that is set in `message` is refused, or nothing if it is allowed.
std::optional<std::string> WhyNotAllowed(const AllowList& list, const Message& message,
                                         const google::protobuf::FieldDescriptor& field) {
  const auto& reflection = *message.GetReflection();
  if (const auto values = list.restricted_fields.find(field.json_name());
      values != list.restricted_fields.end()) {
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
  // An empty message, such as `seLinuxOptions: {}`, asks for nothing.
  if (field.message_type() != nullptr && !field.is_repeated() &&
      reflection.GetMessage(message, &field).ByteSizeLong() == 0) {
    return std::nullopt;
  }
  return "not supported; remove it";
}

void FindUnsupported(const Message& message, const std::string& path,
                     std::vector<UnsupportedSetting>& found) {
  if (found.size() >= kMaxUnsupportedSettings) return;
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
    const std::string field_path = inlined ? path : absl::StrCat(path, ".", field->json_name());
    if (std::optional<std::string> problem = WhyNotAllowed(*list, message, *field)) {
      found.push_back({field_path, *std::move(problem)});
      continue;
    }
    if (field->message_type() == nullptr || field->is_map()) continue;
    if (!field->is_repeated()) {
      FindUnsupported(reflection.GetMessage(message, field), field_path, found);
      continue;
    }
    for (int i = 0; i < reflection.FieldSize(message, field); ++i) {
      FindUnsupported(reflection.GetRepeatedMessage(message, field, i),
                      absl::StrCat(field_path, "[", i, "]"), found);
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
