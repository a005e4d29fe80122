#pragma once

#include <string>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "libs/object/kind.h"

namespace pinnace {

namespace v1 {
class ObjectMeta;
}

// The one way in which a message becomes bytes: equal messages give equal bytes. Every string in
// it must be UTF-8, which holds for whatever Decode or the JSON codec produced; cut text with
// Truncate().
std::string Encode(const Message& message);

// Fails on bytes that are not that message, or hold a string that is not UTF-8.
absl::Status Decode(absl::string_view bytes, Message& message);

// Removes what Kubernetes treats as not set, so that objects that mean the same encode the same:
// unknown fields, zero times, and empty messages in fields that are not `optional`. Also cuts times
// to their field's precision, and spells quantities canonically ("0.5" becomes "500m").
void Normalize(Message& message);

// Decode() and Normalize() in one step, at little more than the cost of the first.
absl::Status DecodeNormalized(absl::string_view bytes, Message& message);

// The metadata of a message of any kind.
const v1::ObjectMeta& MetadataOf(const Message& object);
v1::ObjectMeta& MutableMetadataOf(Message& object);

}  // namespace pinnace
