#pragma once

#include <cstdint>
#include <string>

#include "libs/object/object.h"
#include "pinnace/v1/meta.pb.h"

// Parts of any object's metadata that Object does not index.
namespace pinnace {

// Returns metadata.deletionGracePeriodSeconds, or 0 if it is not set.
int64_t DeletionGraceSecondsOf(const Object& object);

// Returns the object's bytes, with `metadata` in place of its own.
std::string WithMetadata(const Object& object, const v1::ObjectMeta& metadata);
// Returns the serialised object `bytes` with `revision` as its metadata.resourceVersion.
std::string WithResourceVersion(absl::string_view bytes, Revision revision);

}  // namespace pinnace
