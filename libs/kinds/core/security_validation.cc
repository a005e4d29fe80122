#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "libs/base/text.h"
#include "libs/kinds/core/containers.h"
#include "libs/kinds/core/pod_validation.h"
#include "libs/object/names.h"

namespace pinnace {
namespace {

constexpr size_t kMaxSysctlNameBytes = 253;
constexpr size_t kMaxAppArmorProfileBytes = 4095;
constexpr size_t kMaxWindowsDomainBytes = 255;
constexpr size_t kMaxWindowsUserBytes = 104;
constexpr size_t kMaxCredentialSpecBytes = size_t{64} * 1024;

bool HasUserNamespace(const v1::PodSpec& spec) {
  return spec.has_host_users() && !spec.host_users();
}

void ValidateUserOrGroupId(int64_t id, const FieldPath& path, FieldErrors& errors) {
  ValidateRange(id, 0, std::numeric_limits<int32_t>::max(), path, errors);
}

absl::string_view CheckSysctlName(absl::string_view name) {
  const auto is_lower_or_digit = [](char c) {
    return absl::ascii_islower(c) || absl::ascii_isdigit(c);
  };
  const auto is_allowed = [&](char c) { return is_lower_or_digit(c) || c == '-' || c == '_'; };
  for (absl::string_view part : absl::StrSplit(name, absl::ByAnyChar("./"))) {
    const bool is_valid_part = !part.empty() && is_lower_or_digit(part.front()) &&
                               is_lower_or_digit(part.back()) && absl::c_all_of(part, is_allowed);
    if (!is_valid_part || name.size() > kMaxSysctlNameBytes) {
      return "must be the name of a sysctl, such as net.core.somaxconn";
    }
  }
  return {};
}

absl::string_view CheckAppArmorProfileName(absl::string_view name) {
  if (absl::StripAsciiWhitespace(name).size() != name.size()) return "remove the spaces around it";
  return {};
}

absl::string_view CheckWindowsUser(absl::string_view name) {
  const std::vector<absl::string_view> parts = absl::StrSplit(name, '\\');
  const absl::string_view user = parts.back();
  const bool is_valid_domain =
      parts.size() == 1 || (parts.size() == 2 && parts.front().size() <= kMaxWindowsDomainBytes);
  const bool is_blank = user.find_first_not_of(". ") == absl::string_view::npos;
  const bool has_forbidden_character =
      user.find_first_of("\"/:;|=,+*?<>@[]") != absl::string_view::npos ||
      absl::c_any_of(name, absl::ascii_iscntrl);
  if (!is_valid_domain || is_blank || has_forbidden_character ||
      user.size() > kMaxWindowsUserBytes) {
    return "must be a Windows user's name, as USER or DOMAIN\\USER";
  }
  return {};
}

void ValidateSeccomp(const v1::SeccompProfile& profile, const FieldPath& path,
                     FieldErrors& errors) {
  ValidateRequiredChoice(profile.type(), {"Localhost", "RuntimeDefault", "Unconfined"},
                         path.Child("type"), errors);
  const FieldPath file = path.Child("localhostProfile");
  if (profile.type() != "Localhost") {
    if (profile.has_localhost_profile()) errors.Invalid(file, "it applies only to type Localhost");
  } else if (!profile.has_localhost_profile()) {
    errors.Required(file, "type Localhost needs it");
  } else {
    ValidateText(profile.localhost_profile(), CheckDescendingPath, file, errors);
  }
}

void ValidateAppArmor(const v1::AppArmorProfile& profile, const FieldPath& path,
                      FieldErrors& errors) {
  if (!ValidateRequiredChoice(profile.type(), {"Localhost", "RuntimeDefault", "Unconfined"},
                              path.Child("type"), errors)) {
    return;
  }
  const FieldPath name = path.Child("localhostProfile");
  if (profile.type() == "Localhost") {
    ValidateRequiredText(profile.localhost_profile(), CheckAppArmorProfileName, name, errors);
    if (profile.localhost_profile().size() > kMaxAppArmorProfileBytes) {
      errors.TooLong(name, kMaxAppArmorProfileBytes);
    }
  } else if (profile.has_localhost_profile()) {
    errors.Invalid(name, "it applies only to type Localhost");
  }
}

void ValidateWindowsOptions(const v1::WindowsSecurityContextOptions& options, const FieldPath& path,
                            FieldErrors& errors) {
  if (options.has_gmsa_credential_spec_name()) {
    ValidateText(options.gmsa_credential_spec_name(), CheckDnsSubdomain,
                 path.Child("gmsaCredentialSpecName"), errors);
  }
  const size_t size = options.gmsa_credential_spec().size();
  if (options.has_gmsa_credential_spec() && (size == 0 || size > kMaxCredentialSpecBytes)) {
    errors.Invalid(path.Child("gmsaCredentialSpec"), "must hold from 1 byte to 64 KiB");
  }
  if (options.has_run_as_user_name()) {
    ValidateText(options.run_as_user_name(), CheckWindowsUser, path.Child("runAsUserName"), errors);
  }
}

// Refuses fields that the operating system named in spec.os does not have.
class OsFieldValidator {
 public:
  OsFieldValidator(const v1::PodSpec& spec, const FieldPath& path, FieldErrors& errors)
      : os_(spec.os().name()), path_(path), errors_(errors) {}

  void LinuxOnly(bool is_set, absl::string_view field) { Forbid("windows", is_set, field); }
  void WindowsOnly(bool is_set, absl::string_view field) { Forbid("linux", is_set, field); }

 private:
  void Forbid(absl::string_view os, bool is_set, absl::string_view field) {
    if (!is_set || os_ != os) return;
    errors_.Forbidden(path_.Child(field), absl::StrCat("it does not apply when os.name is ", os));
  }

  absl::string_view os_;
  const FieldPath& path_;
  FieldErrors& errors_;
};

// Validates the fields that the security contexts of a pod and of a container both have.
template <typename Context>
void ValidateCommonSecurityFields(const Context& context, const v1::PodSpec& spec,
                                  const FieldPath& path, FieldErrors& errors) {
  ValidateUserOrGroupId(context.run_as_user(), path.Child("runAsUser"), errors);
  ValidateUserOrGroupId(context.run_as_group(), path.Child("runAsGroup"), errors);
  if (context.has_seccomp_profile()) {
    ValidateSeccomp(context.seccomp_profile(), path.Child("seccompProfile"), errors);
  }
  if (context.has_app_armor_profile()) {
    ValidateAppArmor(context.app_armor_profile(), path.Child("appArmorProfile"), errors);
  }
  ValidateWindowsOptions(context.windows_options(), path.Child("windowsOptions"), errors);
  OsFieldValidator os_fields(spec, path, errors);
  os_fields.WindowsOnly(context.has_windows_options(), "windowsOptions");
  os_fields.LinuxOnly(context.has_app_armor_profile(), "appArmorProfile");
  os_fields.LinuxOnly(context.has_se_linux_options(), "seLinuxOptions");
  os_fields.LinuxOnly(context.has_seccomp_profile(), "seccompProfile");
  os_fields.LinuxOnly(context.has_run_as_user(), "runAsUser");
  os_fields.LinuxOnly(context.has_run_as_group(), "runAsGroup");
}

// Whether a sysctl belongs to the IPC namespace. Its parts may be separated by dots or slashes.
bool IsIpcSysctl(absl::string_view name) {
  constexpr size_t kPrefixBytes = absl::string_view("kernel.").size();
  if (name.size() > kPrefixBytes && absl::StartsWith(name, "kernel")) {
    return IsOneOf(name.substr(kPrefixBytes),
                   {"sem", "shm", "shmall", "shmmax", "shmmni", "shm_rmid_forced", "msg", "msgmax",
                    "msgmnb", "msgmni"});
  }
  return absl::StartsWith(name, "fs.mqueue.") || absl::StartsWith(name, "fs/mqueue/");
}

void ValidateSysctls(const v1::PodSpec& spec, const FieldPath& list_path, FieldErrors& errors) {
  NameSet names;
  for (int i = 0; i < spec.security_context().sysctls_size(); ++i) {
    const std::string& name = spec.security_context().sysctls(i).name();
    const FieldPath sysctl = list_path.Index(i);
    const FieldPath path = sysctl.Child("name");
    if (ValidateRequiredText(name, CheckSysctlName, path, errors)) {
      ValidateUnique(name, names, path, errors);
    }
    if (spec.host_network() && (absl::StartsWith(name, "net.") || absl::StartsWith(name, "net/"))) {
      errors.Invalid(path, name, "with hostNetwork, it would change the node's own network");
    }
    if (spec.host_ipc() && IsIpcSysctl(name)) {
      errors.Invalid(path, name, "with hostIPC, it would change the node's own settings");
    }
  }
}

void ValidatePodContext(const v1::PodSpec& spec, const FieldPath& path, FieldErrors& errors) {
  const v1::PodSecurityContext& context = spec.security_context();
  ValidateCommonSecurityFields(context, spec, path, errors);
  ValidateUserOrGroupId(context.fs_group(), path.Child("fsGroup"), errors);
  for (int i = 0; i < context.supplemental_groups_size(); ++i) {
    ValidateUserOrGroupId(context.supplemental_groups(i), path.Child("supplementalGroups").Index(i),
                          errors);
  }
  ValidateSysctls(spec, path.Child("sysctls"), errors);
  if (context.has_fs_group_change_policy()) {
    ValidateChoice(context.fs_group_change_policy(), {"Always", "OnRootMismatch"},
                   path.Child("fsGroupChangePolicy"), errors);
  }
  if (context.has_supplemental_groups_policy()) {
    ValidateChoice(context.supplemental_groups_policy(), {"Merge", "Strict"},
                   path.Child("supplementalGroupsPolicy"), errors);
  }
  if (context.has_se_linux_change_policy()) {
    ValidateChoice(context.se_linux_change_policy(), {"Recursive"},
                   path.Child("seLinuxChangePolicy"), errors);
  }
  OsFieldValidator os_fields(spec, path, errors);
  os_fields.LinuxOnly(context.has_fs_group(), "fsGroup");
  os_fields.LinuxOnly(context.has_fs_group_change_policy(), "fsGroupChangePolicy");
  os_fields.LinuxOnly(!context.sysctls().empty(), "sysctls");
  os_fields.LinuxOnly(!context.supplemental_groups().empty(), "supplementalGroups");
  os_fields.LinuxOnly(context.has_supplemental_groups_policy(), "supplementalGroupsPolicy");
  os_fields.LinuxOnly(context.has_se_linux_change_policy(), "seLinuxChangePolicy");
}

void ValidateHostNamespaces(const v1::PodSpec& spec, const FieldPath& path, FieldErrors& errors) {
  if (spec.share_process_namespace() && spec.host_pid()) {
    errors.Invalid(path.Child("securityContext.shareProcessNamespace"),
                   "use this or hostPID, not both");
  }
  if (!HasUserNamespace(spec)) return;
  constexpr char kWhy[] = "it cannot be combined with hostUsers: false";
  if (spec.host_network()) errors.Forbidden(path.Child("hostNetwork"), kWhy);
  if (spec.host_pid()) errors.Forbidden(path.Child("HostPID"), kWhy);
  if (spec.host_ipc()) errors.Forbidden(path.Child("HostIPC"), kWhy);
  VisitContainers(spec, path, [&](const v1::Container& container, const FieldPath& container_path) {
    if (!container.volume_devices().empty()) {
      errors.Forbidden(container_path.Child("volumeDevices"), kWhy);
    }
  });
}

// On Windows, either every container is a host process or none is.
void ValidateHostProcesses(const v1::PodSpec& spec, const FieldPath& path, FieldErrors& errors) {
  const v1::WindowsSecurityContextOptions& pod_options = spec.security_context().windows_options();
  int host_processes = 0;
  VisitContainers(spec, path, [&](const v1::Container& container, const FieldPath& container_path) {
    const v1::WindowsSecurityContextOptions& container_options =
        container.security_context().windows_options();
    if (container_options.has_host_process() && pod_options.has_host_process() &&
        container_options.host_process() != pod_options.host_process()) {
      errors.Invalid(
          container_path.Child("securityContext").Child("windowsOptions").Child("hostProcess"),
          "must agree with the pod's hostProcess");
    }
    const bool is_host_process = container_options.has_host_process()
                                     ? container_options.host_process()
                                     : pod_options.host_process();
    if (is_host_process) ++host_processes;
  });
  if (host_processes == 0) return;
  if (host_processes != spec.containers_size() + spec.init_containers_size()) {
    errors.Invalid(path, "if one container is a hostProcess, all must be");
  }
  if (!spec.host_network()) {
    errors.Invalid(path.Child("hostNetwork"), "hostProcess containers need it to be true");
  }
}

}  // namespace

void ValidatePodSecurity(const v1::PodSpec& spec, const FieldPath& path, FieldErrors& errors) {
  ValidatePodContext(spec, path.Child("securityContext"), errors);
  ValidateHostNamespaces(spec, path, errors);
  ValidateHostProcesses(spec, path, errors);
  if (!spec.has_os()) return;
  if (ValidatePresent(spec.os().name(), path.Child("os").Child("name"), errors)) {
    ValidateChoice(spec.os().name(), {"linux", "windows"}, path.Child("os"), errors);
  }
  OsFieldValidator os_fields(spec, path, errors);
  os_fields.LinuxOnly(spec.has_host_users(), "hostUsers");
  os_fields.LinuxOnly(spec.host_pid(), "hostPID");
  os_fields.LinuxOnly(spec.host_ipc(), "hostIPC");
  os_fields.LinuxOnly(spec.has_share_process_namespace(), "shareProcessNamespace");
}

void ValidateContainerSecurity(const v1::SecurityContext& context, const v1::PodSpec& spec,
                               const FieldPath& path, FieldErrors& errors) {
  ValidateCommonSecurityFields(context, spec, path, errors);
  if (context.has_proc_mount()) {
    ValidateChoice(context.proc_mount(), {"Default", "Unmasked"}, path.Child("procMount"), errors);
    if (context.proc_mount() == "Unmasked" && !HasUserNamespace(spec)) {
      errors.Invalid(path.Child("procMount"), context.proc_mount(), "it needs hostUsers: false");
    }
  }
  const bool forbids_escalation =
      context.has_allow_privilege_escalation() && !context.allow_privilege_escalation();
  const bool can_escalate =
      context.privileged() || absl::c_linear_search(context.capabilities().add(), "CAP_SYS_ADMIN");
  if (forbids_escalation && can_escalate) {
    errors.Invalid(path, "allowPrivilegeEscalation: false rules out privileged and CAP_SYS_ADMIN");
  }
  OsFieldValidator os_fields(spec, path, errors);
  os_fields.LinuxOnly(context.has_capabilities(), "capabilities");
  os_fields.LinuxOnly(context.has_read_only_root_filesystem(), "readOnlyRootFilesystem");
  os_fields.LinuxOnly(context.has_privileged(), "privileged");
  os_fields.LinuxOnly(context.has_allow_privilege_escalation(), "allowPrivilegeEscalation");
  os_fields.LinuxOnly(context.has_proc_mount(), "procMount");
}

}  // namespace pinnace
