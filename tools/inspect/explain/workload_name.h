#pragma once

#include <compare>
#include <string>

#include "libs/object/object.h"

namespace pinnace::inspect {

// Names a workload of any kind, even if Pinnace lacks the kind or the dump lacks the object.
struct WorkloadName {
  // Returns the workload's name. A ReplicaSet that a Deployment made goes by the Deployment's name.
  static WorkloadName Of(const Object& workload);
  // Returns the name of the controller of `object`, which must have one.
  static WorkloadName OfController(const Object& object);
  // Returns the workload that a pod belongs to, as its user sees it. A pod that nothing manages is
  // its own workload, and so is the mirror of a static pod.
  static WorkloadName OfPod(const Object& pod);

  bool Is(const Kind& other) const { return kind == other.Singular(); }
  // Returns the kind and the name, as in "deployment/web".
  std::string ToString() const { return kind + "/" + name; }

  friend auto operator<=>(const WorkloadName&, const WorkloadName&) = default;

  std::string ns;
  std::string name;
  std::string kind;  // The kind in lower case, such as "statefulset".
};

}  // namespace pinnace::inspect
