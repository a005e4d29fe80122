#pragma once

#include <string>

#include <absl/functional/function_ref.h>
#include <absl/strings/string_view.h>
#include <absl/time/time.h>
#include <absl/types/span.h>

#include "libs/client/write.h"
#include "libs/object/conditions.h"
#include "libs/object/object.h"
#include "pinnace/v1/pod.pb.h"

// Writes that several controllers make. A write that changes an object conflicts unless the stored
// object is still the given version, so a decision that was made on a stale cache does no harm.
namespace pinnace::controller_manager {

Write ToEditMetadata(const Object& object, absl::FunctionRef<void(v1::ObjectMeta&)> edit);
Write ToSetLabel(const Object& object, const char* key, absl::string_view value);

// Adds an owner reference that names `controller` as the object's controller.
void AddController(v1::ObjectMeta& metadata, const Object& controller);

// Returns the metadata of a new pod: the template's labels, annotations and finalizers, a name to
// be generated from that of `controller`, and `controller` as its controller.
v1::ObjectMeta MetadataOfNewPod(v1::ObjectMeta template_metadata, const Object& controller);
// Creates a pod from a serialised PodTemplateSpec, without parsing the pod's spec.
Write ToCreatePod(const Object& controller, absl::string_view pod_template);

// Makes `controller` the object's controller, and adds `finalizer` unless that is null.
Write ToAdopt(const Object& object, const Object& controller, const char* finalizer = nullptr);
// Removes the object's reference to `controller`, and `finalizer` unless that is null.
Write ToRelease(const Object& object, const Object& controller, const char* finalizer = nullptr);
Write ToDropOwners(const Object& object, absl::Span<const absl::string_view> owner_uids);
// Clears blockOwnerDeletion on all of the object's owner references.
Write ToUnblockOwners(const Object& object);
Write ToDropFinalizer(const Object& object, absl::string_view finalizer);

// Sets a condition in `status` as SetCondition() does, with the pod's generation as the condition's
// observedGeneration.
void SetPodCondition(const Object& pod, v1::PodStatus& status, const ConditionState& state,
                     absl::Time now);
Write ToSetPodCondition(const Object& pod, const ConditionState& state, absl::Time now);

}  // namespace pinnace::controller_manager
