#pragma once

#include <absl/strings/string_view.h>

#include "libs/api/object.h"
#include "libs/api/selector.h"

// The kinds that make pods from a template.
namespace pinnace {

// Opt-ins on a Deployment, ReplicaSet or ReplicationController, with the value "true".
inline constexpr char kKeepSpreadAnnotation[] = "pinnace.dev/keep-spread";
inline constexpr char kReplaceFirstAnnotation[] = "pinnace.dev/replace-before-evict";
// On a pod whose eviction waits for its replacement: when it was first asked for.
inline constexpr char kEvictionAskedAnnotation[] = "pinnace.dev/eviction-asked";

inline constexpr char kTemplateHashLabel[] = "pod-template-hash";
inline constexpr char kRevisionHashLabel[] = "controller-revision-hash";
inline constexpr char kRevisionAnnotation[] = "deployment.kubernetes.io/revision";

// The number of `template` in the kind's spec, or 0 if it is no workload.
int TemplateFieldOf(const Kind& kind);
// A workload's serialised PodTemplateSpec.
absl::string_view TemplateOf(const Object& workload);
// A workload's selector. One that is not valid, which no stored object has, matches everything.
Selector SelectorOf(const Object& workload);
// spec.replicas, of a kind that can be scaled.
int ReplicasOf(const Object& workload);

}  // namespace pinnace
