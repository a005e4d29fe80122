#pragma once

#include <string>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "libs/object/kind.h"

namespace pinnace {

namespace v1 {
class ObjectMeta;
}

// How far below an object a message may lie. Only a CustomResourceDefinition can go past it, where
// each level of a schema takes two levels of messages. Every reader refuses what is deeper, so code
// may recurse over a message, and whatever was accepted can be parsed again.
inline constexpr int kMaxMessageDepth = 500;

// Serialises a message, so that equal messages give equal bytes. No message is serialised in any
// other way. Every string in `message` must be UTF-8, which holds for whatever Decode() or the JSON
// codec produced. Use Truncate() to cut text without breaking that.
std::string Encode(const Message& message);

// Parses `bytes` into `message`. Fails if they are not a message of that type, if they hold a
// string that is not UTF-8, or if they nest past kMaxMessageDepth. Protobuf's own ParseFromString()
// has a lower limit, so it must not be used for an object.
absl::Status Decode(absl::string_view bytes, Message& message);

// Removes what Kubernetes treats as not set, so that objects that mean the same encode the same:
// unknown fields, zero times, and empty messages in fields that are not `optional`. Also cuts times
// to their field's precision, and spells quantities canonically ("0.5" becomes "500m").
void Normalize(Message& message);

// Does Decode() and Normalize() in one step, at little more than the cost of Decode() alone.
absl::Status DecodeNormalized(absl::string_view bytes, Message& message);

// Returns the BadRequest for a message that nests past kMaxMessageDepth.
absl::Status NestedTooDeeplyError(const Message& message);

// MetadataOf() and MutableMetadataOf() return the metadata of an object of any kind.
const v1::ObjectMeta& MetadataOf(const Message& object);
v1::ObjectMeta& MutableMetadataOf(Message& object);

}  // namespace pinnace
