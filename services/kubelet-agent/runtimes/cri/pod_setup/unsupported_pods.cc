#include "services/kubelet-agent/runtimes/cri/pod_setup/unsupported_pods.h"

#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "libs/contracts/unsupported.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/pod_dns.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/spec_containers.h"

namespace pinnace::kubelet_agent {
namespace {

// Returns what is wrong with a container's capabilities, beginning with "add: " or "drop: ".
std::optional<std::string> CheckCapabilities(const v1::Capabilities& asked, Capabilities node) {
  constexpr char kUnknownName[] = " is not a Linux capability";
  for (const std::string& name : asked.add()) {
    const std::optional<Capabilities> named = CapabilitiesNamed(name);
    if (!named) return absl::StrCat("add: ", QuotedExcerpt(name), kUnknownName);
    if ((*named & ~node) != 0) {
      return absl::StrCat("add: this node lacks ", QuotedExcerpt(name),
                          " itself; remove it, or give it to the node");
    }
  }
  for (const std::string& name : asked.drop()) {
    if (!CapabilitiesNamed(name)) return absl::StrCat("drop: ", QuotedExcerpt(name), kUnknownName);
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> WhyPodIsUnsupported(const v1::Pod& pod, Capabilities node) {
  if (const auto found = UnsupportedSettingsOf(pod.spec(), "spec"); !found.empty()) {
    return absl::StrCat(found[0].path, ": ", found[0].problem);
  }
  for (const auto& [path, container] : ContainersWithPaths(pod.spec())) {
    const std::optional<std::string> problem =
        CheckCapabilities(container->security_context().capabilities(), node);
    if (problem) return absl::StrCat(path, ".securityContext.capabilities.", *problem);
  }
  constexpr size_t kLongestKernelHostname = 64;
  if (const std::string name = KernelHostnameOf(pod); name.size() > kLongestKernelHostname) {
    return absl::StrCat("spec.setHostnameAsFQDN: ", name, " is longer than the ",
                        kLongestKernelHostname,
                        " characters of a host name; shorten hostname or subdomain");
  }
  return std::nullopt;
}

}  // namespace pinnace::kubelet_agent
