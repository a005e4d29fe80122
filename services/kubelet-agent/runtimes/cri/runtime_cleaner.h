#pragma once

#include <string>

#include <absl/container/flat_hash_map.h>

#include "services/kubelet-agent/runtimes/cri/pleg.h"

namespace pinnace::kubelet_agent {

// Stops and removes containers and sandboxes, with one call at a time for each id. Asking again
// does nothing until the PLEG shows the outcome or, after a failure, until a pause is over. So a
// plan can be carried out as often as it is made.
class RuntimeCleaner {
 public:
  // `on_end` runs whenever calls for an id can be made again.
  RuntimeCleaner(Environment env, Cri& cri, Pleg& pleg, Task on_end);

  // An id that the runtime does not know counts as a success. `on_success` may be null.
  void StopContainer(const std::string& id, absl::Duration grace);
  void RemoveContainer(const std::string& id, Task on_success);
  void StopSandbox(const std::string& id, Task on_success);
  void RemoveSandbox(const std::string& id);

 private:
  template <typename Response>
  void CallOnce(const std::string& id, const Message& request, Task on_success);

  Environment env_;
  Cri& cri_;
  Pleg& pleg_;
  Task on_end_;
  // By id: the call, and then the relist or the pause that follows it.
  absl::flat_hash_map<std::string, Handle> under_way_;
};

}  // namespace pinnace::kubelet_agent
