#pragma once

#include "libs/api/kind.h"
#include "pinnace/v1/pod.pb.h"
#include "pinnace/v1/replication.pb.h"

namespace pinnace {

// The spec of a pod, or of the pods that a controller makes.
struct LocatedPodSpec {
  const v1::PodSpec* spec = nullptr;  // Null for any other kind.
  const char* path = "spec.template.spec";
};

inline LocatedPodSpec PodSpecOf(const Message& object) {
  if (const auto* pod = dynamic_cast<const v1::Pod*>(&object)) return {&pod->spec(), "spec"};
  if (const auto* set = dynamic_cast<const v1::ReplicaSet*>(&object)) {
    return {&set->spec().template_().spec()};
  }
  if (const auto* set = dynamic_cast<const v1::ReplicationController*>(&object)) {
    return {&set->spec().template_().spec()};
  }
  return {};
}

}  // namespace pinnace
