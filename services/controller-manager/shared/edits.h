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

// Writes that several controllers make. One that changes an object conflicts unless the object is
// still the version given, so a decision made on a late cache does no harm.
namespace pinnace::controller_manager {

Write ToEditMetadata(const Object& object, absl::FunctionRef<void(v1::ObjectMeta&)> edit);
Write ToSetLabel(const Object& object, const char* key, absl::string_view value);

// Names `controller` as the owner that manages the object.
void AddController(v1::ObjectMeta& metadata, const Object& controller);

// What a pod takes from its template's metadata. It is named after `controller`, and managed by it.
v1::ObjectMeta MetadataOfNewPod(v1::ObjectMeta of_template, const Object& controller);
// Creates a pod from a serialised PodTemplateSpec.
Write ToCreatePod(const Object& controller, absl::string_view pod_template);

// These two also add and remove the finalizer, unless that is null.
Write ToAdopt(const Object& object, const Object& controller, const char* finalizer = nullptr);
Write ToRelease(const Object& object, const Object& controller, const char* finalizer = nullptr);
Write ToDropOwners(const Object& object, absl::Span<const absl::string_view> owner_uids);
// Clears blockOwnerDeletion on all its owner references.
Write ToUnblockOwners(const Object& object);
Write ToDropFinalizer(const Object& object, absl::string_view finalizer);

// Like SetCondition, and notes the pod's generation in the condition.
void SetPodCondition(const Object& pod, v1::PodStatus& status, const ConditionState& state,
                     absl::Time now);
Write ToSetPodCondition(const Object& pod, const ConditionState& state, absl::Time now);

}  // namespace pinnace::controller_manager
