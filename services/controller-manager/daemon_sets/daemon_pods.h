#pragma once

#include <string>

#include "libs/api/object.h"
#include "pinnace/v1/pod.pb.h"

// How a DaemonSet's pods differ from its template, and which nodes they are for.
namespace pinnace {

// A node's daemons are to stay through its troubles, and to start on one that is cordoned.
void AddDaemonTolerations(v1::PodSpec& spec);

enum class Welcome {
  kNone,
  kMayStay,  // It has a NoSchedule taint that is not tolerated.
  kFull,
};
Welcome WelcomeOn(const Object& node, const v1::PodSpec& spec);

// Leaves the binding to the scheduler, which may have to preempt, but gives it no other choice.
void AimAt(const std::string& node, v1::PodSpec& spec);
// The node that a pod is on or is aimed at. Empty if neither.
std::string TargetOf(const Object& pod);

}  // namespace pinnace
