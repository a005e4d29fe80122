#pragma once

#include <map>
#include <string>
#include <vector>

#include "libs/object/object.h"
#include "pinnace/v1/pod.pb.h"

namespace pinnace::inspect {

// What a workload's pods have and their template lacks, such as a label that a budget selects or a
// claim. Unlike an ObservedMutation, this says nothing about the pods of any other workload.
struct WorkloadAdditions {
  // Drops the labels that `sibling`, another pod of the same controller, lacks. Such labels mark
  // one pod's role or index.
  void KeepLabelsOf(const Object& sibling);
  // Gives the additions to a new pod, which keeps its own label, volume or claim of the same name.
  void AddTo(v1::Pod& pod) const;

  std::map<std::string, std::string> labels;
  std::vector<v1::Volume> volumes;
  std::vector<v1::PodResourceClaim> resource_claims;
};

// Returns what the pod has and the template lacks. `exact` says that the pod was made from this
// very template. Otherwise no label counts, since an older template may have had it.
WorkloadAdditions AdditionsIn(const v1::PodTemplateSpec& pod_template, const v1::Pod& pod,
                              bool exact);

}  // namespace pinnace::inspect
