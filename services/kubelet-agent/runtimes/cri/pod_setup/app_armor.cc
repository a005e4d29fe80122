#include "services/kubelet-agent/runtimes/cri/pod_setup/app_armor.h"

#include <absl/strings/str_cat.h>

#include "services/kubelet-agent/runtimes/cri/pod_setup/spec_containers.h"

namespace pinnace::kubelet_agent {

std::optional<cri::SecurityProfile> AppArmorProfileOf(const v1::PodSpec& spec,
                                                      const v1::Container& container) {
  const v1::AppArmorProfile& asked = container.security_context().has_app_armor_profile()
                                         ? container.security_context().app_armor_profile()
                                         : spec.security_context().app_armor_profile();
  cri::SecurityProfile::ProfileType type = cri::SecurityProfile::RuntimeDefault;
  if (!cri::SecurityProfile::ProfileType_Parse(asked.type(), &type)) return std::nullopt;
  cri::SecurityProfile profile;
  profile.set_profile_type(type);
  profile.set_localhost_ref(asked.localhost_profile());
  return profile;
}

std::optional<std::string> WhyPodNeedsAppArmor(const v1::PodSpec& spec) {
  for (const auto& [path, container] : ContainersWithPaths(spec)) {
    const std::optional<cri::SecurityProfile> profile = AppArmorProfileOf(spec, *container);
    if (!profile || profile->profile_type() == cri::SecurityProfile::Unconfined) continue;
    const bool has_own_profile = container->security_context().has_app_armor_profile();
    return absl::StrCat(has_own_profile ? path : "spec",
                        ".securityContext.appArmorProfile: AppArmor is not enabled on this node; "
                        "remove the setting, or use a node that has AppArmor");
  }
  return std::nullopt;
}

}  // namespace pinnace::kubelet_agent
