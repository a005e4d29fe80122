#include "services/kubelet-agent/runtimes/cri/cgroup_driver.h"

#include <initializer_list>

#include "libs/text/json.h"

namespace pinnace::kubelet_agent {
namespace {

// Returns the value at the end of a path of members, or null if there is none.
const Json* MemberAt(const Json& root, std::initializer_list<absl::string_view> path) {
  const Json* value = &root;
  for (const absl::string_view key : path) {
    value = FindMember(*value, key);
    if (value == nullptr) break;
  }
  return value;
}

bool UsesSystemdDriver(const cri::StatusResponse& status) {
  const auto text = status.info().find("config");
  if (text == status.info().end()) return false;
  const absl::StatusOr<Json> config = ParseJson(text->second);
  if (!config.ok()) return false;
  const Json* containerd = FindMember(*config, "containerd");
  if (containerd == nullptr) return false;
  const absl::string_view runtime = StringMember(*containerd, "defaultRuntimeName");
  const Json* setting = MemberAt(*containerd, {"runtimes", runtime, "options", "SystemdCgroup"});
  return setting != nullptr && setting->is_bool() && setting->get_bool();
}

}  // namespace

std::string CgroupParentFor(const cri::StatusResponse& status) {
  return UsesSystemdDriver(status) ? kSystemdPodsParent : kCgroupfsPodsParent;
}

}  // namespace pinnace::kubelet_agent
