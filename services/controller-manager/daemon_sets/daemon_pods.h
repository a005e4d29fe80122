#pragma once

#include <string>

#include "libs/object/object.h"
#include "pinnace/v1/pod.pb.h"

// How a DaemonSet's pods differ from its template, and which nodes they are for.
namespace pinnace::controller_manager {

// Adds the tolerations that let a daemon pod stay on a node that is not ready or unreachable, and
// start on one that is cordoned or under pressure.
void AddDaemonTolerations(v1::PodSpec& spec);

// What a node's labels and taints mean for a DaemonSet's pod.
struct NodeFit {
  // Whether the node is to get a pod if it has none.
  bool should_run = false;
  // Whether a pod that is on the node may stay. Under an untolerated NoSchedule taint, this is true
  // and `should_run` is false.
  bool should_continue_running = false;
};
NodeFit FitOn(const Object& node, const v1::PodSpec& spec);

// Replaces the pod's required node affinity with one for that node alone. The binding is left to
// the scheduler, which may have to preempt.
void SetTargetNode(const std::string& node, v1::PodSpec& spec);
// Returns the node that the pod is bound to, or else its target node, or else an empty string.
std::string TargetNodeOf(const Object& pod);

}  // namespace pinnace::controller_manager
