#pragma once

#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "pinnace/v1/pod.pb.h"
#include "tools/inspect/dump/dump.h"

namespace pinnace::plan {

// What keeps a pod on a node from serving. The two differ to an eviction: no budget holds a pod
// that is still Pending.
enum class PodProblem { kNone, kUnready, kPending };

PodProblem ProblemOf(const Object& pod);
// Scripts the pod so that it has the problem for good on a simulated node.
void ScriptProblem(PodProblem problem, v1::Pod& pod);

// The templates of a dump that do not work. One that has a Ready pod works, and so does one with no
// pod on a live node, such as a template that has just been changed.
class BrokenTemplates {
 public:
  explicit BrokenTemplates(const inspect::Dump& dump);

  bool empty() const { return templates_.empty(); }
  // For a pod that has not started yet.
  PodProblem Of(const Object& pod) const;

 private:
  struct Evidence {
    PodProblem problem = PodProblem::kPending;
    // A controller with no revisions may have had its template changed. The images then tell.
    std::vector<std::string> images;
  };

  absl::flat_hash_map<std::string, Evidence> templates_;
};

}  // namespace pinnace::plan
