#pragma once

#include "libs/base/environment.h"
#include "services/kubelet-agent/runtime.h"
#include "services/kubelet-agent/runtimes/cri/images/image_puller.h"
#include "services/kubelet-agent/runtimes/cri/pleg.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/pod_setup.h"
#include "services/kubelet-agent/runtimes/cri/probes/prober.h"
#include "services/kubelet-agent/runtimes/cri/sandbox_trial.h"

namespace pinnace::kubelet_agent {

// What the pods of a node share.
struct NodeContext {
  Environment env;
  Cri& cri;
  Pleg& pleg;
  ImagePuller& images;
  Prober& prober;
  SandboxTrial& sandbox_trial;
  const std::string& host_ip;
  const std::string& cgroup_parent;  // Empty until the runtime has first answered.
  bool cgroup_v2;
  const bool& suspended;  // See CriRuntime::Suspend().
};

// What the parts of one pod share. `listener.on_change` asks for a new plan.
struct PodContext : NodeContext {
  const v1::Pod& pod;  // Always the latest version.
  PodSetup& setup;
  PodListener& listener;

  void Normal(absl::string_view reason, absl::string_view message) const {
    listener.on_event(false, reason, message);
  }
  void Warning(absl::string_view reason, absl::string_view message) const {
    listener.on_event(true, reason, message);
  }
  // The spec of the container or init container with this name, if there is one.
  const v1::Container* FindContainer(absl::string_view name) const {
    for (const auto* list : {&pod.spec().init_containers(), &pod.spec().containers()}) {
      for (const v1::Container& container : *list) {
        if (container.name() == name) return &container;
      }
    }
    return nullptr;
  }
  cri::PodSandboxConfig SandboxConfig(uint32_t attempt) const {
    cri::PodSandboxConfig config = setup.SandboxConfig(pod, attempt);
    config.mutable_linux()->set_cgroup_parent(cgroup_parent);
    return config;
  }
  const std::string& PodIp(const Sandbox& sandbox) const {
    return pod.spec().host_network() ? host_ip : sandbox.ip;
  }
};

}  // namespace pinnace::kubelet_agent
