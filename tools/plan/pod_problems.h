#pragma once

#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "pinnace/v1/pod.pb.h"
#include "tools/inspect/dump/dump.h"

namespace pinnace::plan {

// What keeps a pod on a node from serving. An eviction treats the two problems differently: no
// budget protects a pod that is still Pending.
enum class PodProblem { kNone, kUnready, kPending };

// Returns the problem that a pod of a dump has. A pod with no node has none.
PodProblem ProblemOf(const Object& pod);
// Annotates the pod so that a simulated node gives it the problem for good.
void ScriptProblem(PodProblem problem, v1::Pod& pod);

// The pod templates of a dump whose pods do not become Ready. A template that has a Ready pod
// works, and so does a template with no pod on a live node, such as one that has just been changed.
class BrokenTemplates {
 public:
  explicit BrokenTemplates(const inspect::Dump& dump);

  bool empty() const { return templates_.empty(); }
  // Returns the problem that a pod which has not started yet will get from its template.
  PodProblem Of(const Object& pod) const;

 private:
  struct Template {
    PodProblem problem = PodProblem::kPending;
    // The images of the template's pods. A controller that keeps no revisions may have had its
    // template changed, and then only the images tell the templates apart.
    std::vector<std::string> images;
  };

  // The broken templates, by the controller's uid and the revision hash.
  absl::flat_hash_map<std::string, Template> templates_;
};

}  // namespace pinnace::plan
