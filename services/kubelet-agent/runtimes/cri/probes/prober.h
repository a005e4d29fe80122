#pragma once

#include <memory>
#include <string>

#include <absl/functional/any_invocable.h>
#include <absl/status/status.h>
#include <absl/time/time.h>

#include "libs/base/event_loop.h"
#include "pinnace/v1/container.pb.h"
#include "services/kubelet-agent/runtimes/cri/client/cri.h"

namespace pinnace::kubelet_agent {

// A running container, as a probe or a hook needs to know it.
struct ProbeTarget {
  v1::Container container;
  std::string container_id;  // The runtime's own, with no prefix.
  std::string pod_ip;
};

// Carries out what a probe or a hook asks for. `on_done` never runs from inside a call, and its
// error is fit for an event.
class Prober {
 public:
  using OnDone = absl::AnyInvocable<void(absl::Status)>;

  virtual ~Prober() = default;

  // Makes one attempt, which fails after the probe's timeout. Unavailable means that the attempt
  // could not be made, which says nothing of the container.
  virtual Handle Probe(const ProbeTarget& target, const v1::Probe& probe, OnDone on_done) = 0;
  // Runs a postStart or preStop hook. Any HTTP response counts as success. `timeout` may be
  // infinite.
  virtual Handle RunHook(const ProbeTarget& target, const v1::LifecycleHandler& hook,
                         absl::Duration timeout, OnDone on_done) = 0;
};

// Returns the real prober, which goes over the network, and runs commands through `cri`.
std::unique_ptr<Prober> NewProber(EventLoop& loop, Cri& cri);

}  // namespace pinnace::kubelet_agent
