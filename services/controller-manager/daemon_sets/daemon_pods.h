#pragma once

#include <string>

#include "libs/object/object.h"
#include "pinnace/v1/pod.pb.h"

// How a DaemonSet's pods differ from its template, and which nodes they are for.
namespace pinnace::controller_manager {

// A node's daemons are to stay through its troubles, and to start on one that is cordoned.
void AddDaemonTolerations(v1::PodSpec& spec);

// What a node's labels and taints mean for a DaemonSet's pod.
struct NodeFit {
  bool should_run = false;  // The node is to get a pod if it has none.
  // A pod that is there may stay. An untolerated NoSchedule taint leaves only this true.
  bool should_continue_running = false;
};
NodeFit FitOn(const Object& node, const v1::PodSpec& spec);

// Leaves the binding to the scheduler, which may have to preempt, but gives it no other choice.
void AimAt(const std::string& node, v1::PodSpec& spec);
// The node that a pod is on or is aimed at. Empty if neither.
std::string TargetOf(const Object& pod);

}  // namespace pinnace::controller_manager
