#pragma once

#include <cstdint>
#include <string>

#include <absl/strings/string_view.h>
#include <absl/time/time.h>

#include "libs/object/object.h"
#include "libs/object/selector.h"
#include "pinnace/v1/meta.pb.h"

// Parts of a workload, read without parsing it. A workload is an object that makes pods from a
// template.
namespace pinnace {

// Annotations with which a Deployment, ReplicaSet or ReplicationController opts in to a feature.
// Their value must be "true".
inline constexpr char kKeepSpreadAnnotation[] = "pinnace.dev/keep-spread";
inline constexpr char kReplaceFirstAnnotation[] = "pinnace.dev/replace-before-evict";
// The annotation of a pod whose eviction waits for a replacement. It holds the time at which the
// eviction was first asked for.
inline constexpr char kEvictionAskedAnnotation[] = "pinnace.dev/eviction-asked";

inline constexpr char kTemplateHashLabel[] = "pod-template-hash";
inline constexpr char kRevisionHashLabel[] = "controller-revision-hash";
inline constexpr char kRevisionAnnotation[] = "deployment.kubernetes.io/revision";

// Whether objects of `kind` make pods from a template.
bool IsWorkload(const Kind& kind);
// Returns the field number of `template` in the kind's spec, or 0 if the kind is not a workload.
int TemplateFieldOf(const Kind& kind);

// Returns a workload's serialised PodTemplateSpec.
absl::string_view TemplateOf(const Object& workload);
// These functions return the metadata and the serialised PodSpec of a serialised PodTemplateSpec.
v1::ObjectMeta MetadataInTemplate(absl::string_view pod_template);
absl::string_view PodSpecInTemplate(absl::string_view pod_template);
// Returns a serialised Pod that has `metadata` and the spec of a serialised PodTemplateSpec.
std::string PodFromTemplate(const v1::ObjectMeta& metadata, absl::string_view pod_template);
// Returns the serialised workload without its template, which is most of its bytes.
std::string WithoutTemplate(const Object& workload);

// Returns a workload's selector. An invalid selector, which no stored object has, matches
// everything.
Selector SelectorOf(const Object& workload);
// Returns spec.minReadySeconds of a ReplicaSet or a ReplicationController.
absl::Duration MinReadyTimeOf(const Object& set);
// Returns status.desiredNumberScheduled of a DaemonSet.
int DesiredNumberScheduledOf(const Object& daemon_set);
// Returns spec.managedBy of a Job.
absl::string_view ManagedByOf(const Object& job);

// These functions return the `revision` of a ControllerRevision, and its serialised `data`.
int64_t RevisionNumberOf(const Object& controller_revision);
absl::string_view RevisionDataOf(const Object& controller_revision);

}  // namespace pinnace
