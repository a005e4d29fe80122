#pragma once

#include <map>
#include <string>
#include <vector>

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "libs/base/environment.h"
#include "services/kubelet-agent/runtimes/cri/oom_kills.h"
#include "services/kubelet-agent/runtimes/cri/runtime_pod.h"

namespace pinnace::kubelet_agent {

// The pod lifecycle event generator, as the kubelet calls it: a cache of the runtime's sandboxes
// and containers, by pod. containerd reports no events, so the PLEG relists: at once when asked to,
// soon again after that, and once a second when all is quiet. It asks for the detailed status only
// of what is new or in a new state.
class Pleg {
 public:
  // Runs after each relist, with the uids of the pods whose sandboxes or containers have changed.
  using OnListed = absl::AnyInvocable<void(const absl::btree_set<std::string>&)>;

  Pleg(Environment env, Cri& cri, KernelLogReader read_kernel_log, OnListed on_listed);

  // False until the runtime has first answered.
  bool known() const { return known_; }
  // What the runtime has, by the pod's uid.
  const absl::btree_map<std::string, RuntimePod>& pods() const { return pods_; }
  // Returns an empty pod if the runtime has no sandbox or container for the uid.
  const RuntimePod& Of(const std::string& uid) const;

  // Relists, and runs `done` once the cache shows all that happened before this call. Code that
  // changes something waits for that, and so never acts on a cache older than its own calls.
  Handle Relist(Task done);

 private:
  template <typename T>
  struct Entry {
    std::string uid;  // The uid of the pod that `value` belongs to.
    T value;
  };
  // Sandboxes and runs by their ids.
  struct Listing {
    absl::flat_hash_map<std::string, Entry<Sandbox>> sandboxes;
    absl::flat_hash_map<std::string, Entry<ContainerRun>> runs;
  };

  void BeginRelist();
  void OnSandboxes(const cri::ListPodSandboxResponse& listed);
  void OnContainers(const cri::ListContainersResponse& listed);
  // Makes one call of the relist in progress, which finishes when all its calls are answered.
  template <typename Response, typename OnAnswer>
  void Ask(const Message& request, OnAnswer on_answer);
  void Finish();
  // Brings `pods_` in line with `latest_`.
  void Publish();

  Environment env_;
  Cri& cri_;
  KernelLogReader read_kernel_log_;
  OnListed on_listed_;
  bool known_ = false;
  absl::btree_map<std::string, RuntimePod> pods_;
  std::map<int64_t, Task> waiters_;  // The callbacks of Relist(), by ticket.
  int64_t next_ticket_ = 0;
  int quiet_relists_ = 0;  // The relists in a row that nobody has asked for.
  Timer next_relist_;

  // The relist in progress.
  struct Round {
    // Waiters with this ticket or a higher one came after the relist began.
    int64_t first_unserved_ticket = 0;
    int unanswered = 0;
    bool failed = false;
    std::vector<Handle> calls;
    absl::flat_hash_set<std::string> seen;  // The ids that the runtime has listed.
  };
  Round round_;
  Listing latest_;
  absl::btree_set<std::string> changed_;  // Pods for which `latest_` is ahead of `pods_`.
};

}  // namespace pinnace::kubelet_agent
