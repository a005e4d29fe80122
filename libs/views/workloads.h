#pragma once

#include <cstdint>
#include <string>

#include <absl/strings/string_view.h>
#include <absl/time/time.h>

#include "libs/object/object.h"
#include "libs/object/selector.h"
#include "pinnace/v1/meta.pb.h"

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

// Whether objects of `kind` make pods from a template.
bool IsWorkload(const Kind& kind);
// The field number of `template` in the kind's spec, or 0 if the kind is no workload.
int TemplateFieldOf(const Kind& kind);

// A workload's serialised PodTemplateSpec.
absl::string_view TemplateOf(const Object& workload);
// The metadata and the serialised PodSpec in a serialised PodTemplateSpec.
v1::ObjectMeta MetadataInTemplate(absl::string_view pod_template);
absl::string_view PodSpecInTemplate(absl::string_view pod_template);
// The serialised Pod that has `metadata` and the spec of a serialised PodTemplateSpec.
std::string PodFromTemplate(const v1::ObjectMeta& metadata, absl::string_view pod_template);
// The serialised workload without its template, which is most of it.
std::string WithoutTemplate(const Object& workload);

// A workload's selector. One that is not valid, which no stored object has, matches everything.
Selector SelectorOf(const Object& workload);
// spec.minReadySeconds of a ReplicaSet or a ReplicationController.
absl::Duration MinReadyTimeOf(const Object& set);
// status.desiredNumberScheduled of a DaemonSet.
int DesiredNumberScheduledOf(const Object& daemon_set);
// spec.managedBy of a Job.
absl::string_view ManagedByOf(const Object& job);

// The `revision` of a ControllerRevision, and its serialised `data`.
int64_t RevisionNumberOf(const Object& controller_revision);
absl::string_view RevisionDataOf(const Object& controller_revision);

}  // namespace pinnace
