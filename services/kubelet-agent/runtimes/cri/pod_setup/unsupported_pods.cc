#include "services/kubelet-agent/runtimes/cri/pod_setup/unsupported_pods.h"

#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "libs/contracts/unsupported.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/pod_dns.h"

namespace pinnace::kubelet_agent {
namespace {

using Rejection = std::optional<std::string>;

Rejection CheckCapabilities(const v1::Capabilities& asked, const std::string& path,
                            Capabilities node) {
  for (const bool adds : {true, false}) {
    const std::string list = absl::StrCat(path, adds ? ".add: " : ".drop: ");
    for (const std::string& name : adds ? asked.add() : asked.drop()) {
      const std::optional<Capabilities> named = CapabilitiesNamed(name);
      if (!named) return absl::StrCat(list, QuotedExcerpt(name), " is not a Linux capability");
      if (adds && (*named & ~node) != 0) {
        return absl::StrCat(list, "this node lacks ", QuotedExcerpt(name),
                            " itself; remove it, or give it to the node");
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> WhyPodIsUnsupported(const v1::Pod& pod, Capabilities node) {
  if (const auto found = UnsupportedSettingsOf(pod.spec(), "spec"); !found.empty()) {
    return absl::StrCat(found[0].path, ": ", found[0].problem);
  }
  for (const auto& [list, containers] : {std::pair("initContainers", &pod.spec().init_containers()),
                                         std::pair("containers", &pod.spec().containers())}) {
    for (int i = 0; i < containers->size(); ++i) {
      const v1::Container& container = containers->Get(i);
      const std::string path =
          absl::StrCat("spec.", list, "[", i, "].securityContext.capabilities");
      Rejection refusal =
          CheckCapabilities(container.security_context().capabilities(), path, node);
      if (refusal) return refusal;
    }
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
