#include "tools/inspect/explain/pod_security.h"

#include <absl/algorithm/container.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/time/time.h>

#include "libs/object/times.h"
#include "pinnace/v1/namespace.pb.h"

namespace pinnace::inspect {
namespace {

using Fields = std::set<std::string>;

constexpr absl::string_view kEnforcedLevelLabel = "pod-security.kubernetes.io/enforce";
constexpr absl::string_view kBaselineCapabilities[] = {
    "AUDIT_WRITE",      "CHOWN",   "DAC_OVERRIDE", "FOWNER",  "FSETID", "KILL",      "MKNOD",
    "NET_BIND_SERVICE", "SETFCAP", "SETGID",       "SETPCAP", "SETUID", "SYS_CHROOT"};
constexpr absl::string_view kBaselineSeLinuxTypes[] = {"", "container_t", "container_init_t",
                                                       "container_kvm_t", "container_engine_t"};
constexpr absl::string_view kBaselineSysctls[] = {
    "kernel.shm_rmid_forced",           "net.ipv4.ip_local_port_range",
    "net.ipv4.ip_local_reserved_ports", "net.ipv4.ip_unprivileged_port_start",
    "net.ipv4.ping_group_range",        "net.ipv4.tcp_fin_timeout",
    "net.ipv4.tcp_keepalive_intvl",     "net.ipv4.tcp_keepalive_probes",
    "net.ipv4.tcp_keepalive_time",      "net.ipv4.tcp_rmem",
    "net.ipv4.tcp_syncookies",          "net.ipv4.tcp_wmem"};
constexpr absl::string_view kAppArmorPrefix = "container.apparmor.security.beta.kubernetes.io/";

// Checks the security context of a pod or of a container.
void CheckBaselineContext(const auto& context, Fields& fields) {
  if (context.windows_options().host_process()) fields.insert("hostProcess");
  if (context.seccomp_profile().type() == "Unconfined") fields.insert("seccompProfile");
  if (context.app_armor_profile().type() == "Unconfined") fields.insert("appArmorProfile");
  const v1::SELinuxOptions& se_linux = context.se_linux_options();
  if (!se_linux.user().empty() || !se_linux.role().empty() ||
      !absl::c_linear_search(kBaselineSeLinuxTypes, se_linux.type())) {
    fields.insert("seLinuxOptions");
  }
}

bool ProbesAnotherHost(const v1::Container& container) {
  const auto names_host = [](const auto& handler) {
    return !handler.http_get().host().empty() || !handler.tcp_socket().host().empty();
  };
  return names_host(container.liveness_probe().handler()) ||
         names_host(container.readiness_probe().handler()) ||
         names_host(container.startup_probe().handler()) ||
         names_host(container.lifecycle().post_start()) ||
         names_host(container.lifecycle().pre_stop());
}

void CheckBaselineContainer(const v1::Container& container, Fields& fields) {
  const v1::SecurityContext& context = container.security_context();
  CheckBaselineContext(context, fields);
  if (context.privileged()) fields.insert("privileged");
  if (context.proc_mount() == "Unmasked") fields.insert("procMount");
  if (ProbesAnotherHost(container)) fields.insert("the host of a probe or hook");
  for (const std::string& added : context.capabilities().add()) {
    if (!absl::c_linear_search(kBaselineCapabilities, added)) fields.insert("capabilities");
  }
  for (const v1::ContainerPort& port : container.ports()) {
    if (port.host_port() != 0) fields.insert("hostPort");
  }
}

void CheckBaselinePod(const v1::ObjectMeta& metadata, const v1::PodSpec& spec, Fields& fields) {
  CheckBaselineContext(spec.security_context(), fields);
  if (spec.host_network()) fields.insert("hostNetwork");
  if (spec.host_pid()) fields.insert("hostPID");
  if (spec.host_ipc()) fields.insert("hostIPC");
  for (const v1::Volume& volume : spec.volumes()) {
    if (volume.volume_source().has_host_path()) fields.insert("hostPath");
  }
  for (const v1::Sysctl& sysctl : spec.security_context().sysctls()) {
    if (!absl::c_linear_search(kBaselineSysctls, sysctl.name())) fields.insert("sysctls");
  }
  for (const auto& [key, profile] : metadata.annotations()) {
    if (absl::StartsWith(key, kAppArmorPrefix) && profile == "unconfined") {
      fields.insert("appArmorProfile");
    }
  }
}

void CheckRestrictedContainer(const v1::SecurityContext& context, const v1::PodSecurityContext& pod,
                              Fields& fields) {
  if (!context.has_allow_privilege_escalation() || context.allow_privilege_escalation()) {
    fields.insert("allowPrivilegeEscalation");
  }
  const bool runs_as_non_root =
      context.has_run_as_non_root() ? context.run_as_non_root() : pod.run_as_non_root();
  if (!runs_as_non_root) fields.insert("runAsNonRoot");
  if (context.has_run_as_user() && context.run_as_user() == 0) fields.insert("runAsUser");
  if (!context.has_seccomp_profile() && !pod.has_seccomp_profile()) fields.insert("seccompProfile");
  const auto is_allowed = [](const std::string& added) { return added == "NET_BIND_SERVICE"; };
  if (!absl::c_linear_search(context.capabilities().drop(), "ALL") ||
      !absl::c_all_of(context.capabilities().add(), is_allowed)) {
    fields.insert("capabilities");
  }
}

bool IsAllowedWhenRestricted(const v1::VolumeSource& source) {
  return source.has_config_map() || source.has_csi() || source.has_downward_api() ||
         source.has_empty_dir() || source.has_ephemeral() || source.has_image() ||
         source.has_persistent_volume_claim() || source.has_projected() || source.has_secret();
}

void CheckRestrictedPod(const v1::PodSpec& spec, Fields& fields) {
  const v1::PodSecurityContext& context = spec.security_context();
  if (context.has_run_as_non_root() && !context.run_as_non_root()) fields.insert("runAsNonRoot");
  if (context.has_run_as_user() && context.run_as_user() == 0) fields.insert("runAsUser");
  for (const v1::Volume& volume : spec.volumes()) {
    if (!IsAllowedWhenRestricted(volume.volume_source())) fields.insert("volumes");
  }
}

// Returns a time since which the namespace has had its level, if its managed fields show one.
std::optional<absl::Time> LevelEnforcedSince(const Object& ns) {
  // An entry has the time of its manager's last change. `field` has no closing quote, so that it
  // also matches the label of the level's version.
  const std::string field = absl::StrCat("\"f:", kEnforcedLevelLabel);
  const auto parsed = ns.As<v1::Namespace>();
  std::optional<absl::Time> since;
  for (const v1::ManagedFieldsEntry& entry : parsed.metadata().managed_fields()) {
    if (!entry.has_time() || !absl::StrContains(entry.fields_v1().raw(), field)) continue;
    const absl::Time time = FromTimestamp(entry.time());
    if (!since || *since < time) since = time;
  }
  return since;
}

bool WasMadeUnderLevel(const PodSecurityExample& example, absl::string_view level) {
  if (example.ns == nullptr || example.ns->labels().Find(kEnforcedLevelLabel) != level) {
    return false;
  }
  const std::optional<absl::Time> since = LevelEnforcedSince(*example.ns);
  return since && *since < example.pod->created();
}

}  // namespace

std::set<std::string> FieldsAgainstLevel(absl::string_view level, const v1::ObjectMeta& metadata,
                                         const v1::PodSpec& spec) {
  Fields fields;
  if (level == "privileged") return fields;
  const bool is_restricted = level != "baseline";
  CheckBaselinePod(metadata, spec, fields);
  if (is_restricted) CheckRestrictedPod(spec, fields);
  for (const auto* containers : {&spec.init_containers(), &spec.containers()}) {
    for (const v1::Container& container : *containers) {
      CheckBaselineContainer(container, fields);
      if (!is_restricted) continue;
      CheckRestrictedContainer(container.security_context(), spec.security_context(), fields);
    }
  }
  return fields;
}

std::optional<std::string> WhyPodSecurityMayRefuse(const Object& ns, const v1::Pod& pod,
                                                   const PodSecurityExample& example) {
  const std::optional<absl::string_view> level = ns.labels().Find(kEnforcedLevelLabel);
  if (!level) return std::nullopt;
  Fields fields = FieldsAgainstLevel(*level, pod.metadata(), pod.spec());
  if (!fields.empty() && example.pod != nullptr) {
    const auto last = example.pod->As<v1::Pod>();
    const Fields of_last = FieldsAgainstLevel(*level, last.metadata(), last.spec());
    // If a field breaks the level in the template but not in the template's pod, a webhook has
    // corrected that field.
    if (example.asked != nullptr) {
      for (const std::string& field : FieldsAgainstLevel(*level, {}, *example.asked)) {
        if (!of_last.contains(field)) fields.erase(field);
      }
    }
    // A pod that breaks the level may be older than the level. If the pod was created while the
    // level was enforced, its workload must be exempt.
    if (WasMadeUnderLevel(example, *level)) {
      for (const std::string& field : of_last) fields.erase(field);
    }
  }
  if (fields.empty()) return std::nullopt;
  return absl::StrCat("its namespace enforces the Pod Security level ", *level,
                      ", which a new pod breaks by ", absl::StrJoin(fields, ", "),
                      ", and Pinnace does not model Pod Security or its exemptions");
}

}  // namespace pinnace::inspect
