#include "services/kubelet-agent/runtimes/cri/pod_setup/security_context.h"

#include <string>

#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/app_armor.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/capabilities.h"

namespace pinnace::kubelet_agent {
namespace {

// The paths that containers may not see, and those that they may not write. The runtime protects
// nothing unless it is told to.
constexpr const char* kMaskedPaths[] = {
    "/proc/acpi",       "/proc/asound",        "/proc/interrupts",  "/proc/kcore",
    "/proc/keys",       "/proc/latency_stats", "/proc/sched_debug", "/proc/scsi",
    "/proc/timer_list", "/proc/timer_stats",   "/sys/firmware",     "/sys/devices/virtual/powercap",
};
constexpr const char* kReadOnlyPaths[] = {"/proc/bus", "/proc/fs", "/proc/irq", "/proc/sys",
                                          "/proc/sysrq-trigger"};

// Returns the settings that sandboxes and containers have in common.
template <typename Context>
Context PodWideSecurity(const v1::PodSpec& spec) {
  Context context;
  cri::NamespaceOption& namespaces = *context.mutable_namespace_options();
  namespaces.set_network(spec.host_network() ? cri::NODE : cri::POD);
  namespaces.set_ipc(spec.host_ipc() ? cri::NODE : cri::POD);
  namespaces.set_pid(spec.share_process_namespace() ? cri::POD : cri::CONTAINER);
  if (spec.host_pid()) namespaces.set_pid(cri::NODE);

  const v1::PodSecurityContext& pod = spec.security_context();
  if (pod.has_run_as_user()) context.mutable_run_as_user()->set_value(pod.run_as_user());
  if (pod.has_run_as_group()) context.mutable_run_as_group()->set_value(pod.run_as_group());
  if (pod.has_fs_group()) context.add_supplemental_groups(pod.fs_group());
  for (const int64_t group : pod.supplemental_groups()) context.add_supplemental_groups(group);
  return context;
}

absl::Status CheckNonRoot(const cri::LinuxContainerSecurityContext& context) {
  if (context.run_as_user().value() != 0) return absl::OkStatus();
  const std::string why =
      context.has_run_as_user()
          ? "the container would run as root"
          : absl::StrCat("the image's user ", QuotedExcerpt(context.run_as_username()),
                         " is not a number, and so may be root");
  return absl::FailedPreconditionError(absl::StrCat("securityContext.runAsNonRoot is set, but ",
                                                    why, "; set a runAsUser other than 0"));
}

}  // namespace

cri::LinuxSandboxSecurityContext SandboxSecurityOf(const v1::PodSpec& spec) {
  auto context = PodWideSecurity<cri::LinuxSandboxSecurityContext>(spec);
  // containerd refuses a group without a user.
  if (!context.has_run_as_user()) context.clear_run_as_group();
  context.mutable_seccomp()->set_profile_type(cri::SecurityProfile::RuntimeDefault);
  return context;
}

absl::StatusOr<cri::LinuxContainerSecurityContext> ContainerSecurityOf(
    const v1::PodSpec& spec, const v1::Container& container, const cri::Image& image) {
  const v1::PodSecurityContext& pod = spec.security_context();
  const v1::SecurityContext& own = container.security_context();
  auto context = PodWideSecurity<cri::LinuxContainerSecurityContext>(spec);

  if (own.has_run_as_user()) context.mutable_run_as_user()->set_value(own.run_as_user());
  if (own.has_run_as_group()) context.mutable_run_as_group()->set_value(own.run_as_group());
  if (!context.has_run_as_user()) {
    if (image.has_uid() || image.username().empty()) {
      context.mutable_run_as_user()->set_value(image.uid().value());
    } else {
      context.set_run_as_username(image.username());
    }
  }
  const bool run_as_non_root =
      own.has_run_as_non_root() ? own.run_as_non_root() : pod.run_as_non_root();
  if (run_as_non_root) {
    if (absl::Status status = CheckNonRoot(context); !status.ok()) return status;
  }

  for (const std::string& name : own.capabilities().add()) {
    context.mutable_capabilities()->add_add_capabilities(CanonicalCapability(name));
  }
  for (const std::string& name : own.capabilities().drop()) {
    context.mutable_capabilities()->add_drop_capabilities(CanonicalCapability(name));
  }
  context.set_readonly_rootfs(own.read_only_root_filesystem());
  context.set_no_new_privs(own.has_allow_privilege_escalation() &&
                           !own.allow_privilege_escalation());
  const v1::SeccompProfile& seccomp =
      own.has_seccomp_profile() ? own.seccomp_profile() : pod.seccomp_profile();
  context.mutable_seccomp()->set_profile_type(seccomp.type() == "RuntimeDefault"
                                                  ? cri::SecurityProfile::RuntimeDefault
                                                  : cri::SecurityProfile::Unconfined);
  if (const auto profile = AppArmorProfileOf(spec, container)) {
    *context.mutable_apparmor() = *profile;
  }
  for (const char* path : kMaskedPaths) context.add_masked_paths(path);
  for (const char* path : kReadOnlyPaths) context.add_readonly_paths(path);
  return context;
}

}  // namespace pinnace::kubelet_agent
