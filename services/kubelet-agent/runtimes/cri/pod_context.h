#pragma once

#include "libs/base/environment.h"
#include "services/kubelet-agent/runtime.h"
#include "services/kubelet-agent/runtimes/cri/images/image_puller.h"
#include "services/kubelet-agent/runtimes/cri/pleg.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/pod_setup.h"
#include "services/kubelet-agent/runtimes/cri/pod_setup/spec_containers.h"
#include "services/kubelet-agent/runtimes/cri/probes/prober.h"
#include "services/kubelet-agent/runtimes/cri/sandbox_trial.h"

namespace pinnace::kubelet_agent {

// What the pods of a node share. `host_ip`, `cgroup_parent` and `suspended` refer to live values in
// the CriRuntime, and may change between syncs.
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

// What the parts of one pod share. `listener.on_change` schedules a sync.
struct PodContext : NodeContext {
  const v1::Pod& pod;  // Always the latest version.
  PodSetup& setup;
  PodListener& listener;

  void Normal(absl::string_view reason, absl::string_view message) const {
    listener.on_event(EventType::kNormal, reason, message);
  }
  void Warning(absl::string_view reason, absl::string_view message) const {
    listener.on_event(EventType::kWarning, reason, message);
  }
  // Returns the spec of the container or init container with this name, or null if there is none.
  const v1::Container* FindContainer(absl::string_view name) const {
    return ContainerNamed(pod.spec(), name);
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
