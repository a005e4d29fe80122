#pragma once

#include "pinnace/v1/pod.pb.h"

namespace pinnace::inspect {

// The annotation on a pod that got a default from a LimitRange.
inline constexpr char kLimitRangerAnnotation[] = "kubernetes.io/limit-ranger";

// What another cluster's admission made of a template, as one of its pods shows. Webhooks,
// LimitRanges and RuntimeClasses are likely to do the same to the next pod.
//
//   const ObservedMutation mutation = MutationOf(pod_template, running, /*exact=*/true);
//   ReplayMutation(mutation, replacement);  // The replacement gets the sidecar too.
//
// Only what bears on where a pod fits is replayed: containers and their resources and ports,
// overhead, selectors, affinity, spread, tolerations, classes and the scheduler's name.
struct ObservedMutation {
  v1::PodSpec asked;     // The template's spec, with a pod's defaults.
  v1::PodSpec admitted;  // The pod's spec, without the changes that had other causes.
  bool has_limit_range_defaults = false;
};

// Returns how the pod differs from the template. `exact` says that the pod was made from this very
// template. Otherwise a difference may be an edit of the template, so only additions that restrict
// a pod count. A resize in place never counts.
ObservedMutation MutationOf(const v1::PodTemplateSpec& pod_template, const v1::Pod& pod,
                            bool exact);

// Does to a new pod what was done to the template. Where the pod differs from that template, the
// pod keeps its own value. `pod` must already have its defaults.
void ReplayMutation(const ObservedMutation& mutation, v1::PodSpec& pod);

// Whether the mutation is more than Kubernetes' own admission plugins would do.
bool ShowsWebhook(ObservedMutation mutation);

}  // namespace pinnace::inspect
