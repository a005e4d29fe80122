#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/string_view.h>
#include <absl/types/span.h>
#include <google/protobuf/descriptor.h>

#include "libs/schema/schema.h"

// What the JSON codec needs to know of a protobuf message beyond its Schema: field numbers,
// descriptors, and when a field is written. All of it is worked out once for each message type, so
// that the codec's loops ask nothing of a descriptor's options.
namespace pinnace {

class MessageLayout;

enum class Cardinality { kSingle, kList, kMap };

// One field as the proto declares it.
struct FieldLayout {
  const google::protobuf::FieldDescriptor* descriptor = nullptr;
  std::string json_key;                 // The field's name in quotes, and a colon.
  ValueType type = ValueType::kString;  // The type of the field's value, or of each of its items.
  Cardinality cardinality = Cardinality::kSingle;
  const MessageLayout* message = nullptr;  // Set when `type` is kObject, and for a union.
  int number = 0;

  bool is_union = false;  // The JSON of `message` is the value of one of its fields.
  bool optional = false;  // An absent field differs from a zero one.
  // JSON holds the field even when it is not set. That is so if Go declares it without omitempty,
  // and for a message, time or quantity that is not optional, since Go never omits a struct.
  bool written_when_unset = false;
  bool inlined = false;  // The fields of `message` stand directly in the parent's JSON.
  bool written_with_type_meta = false;  // The nested message has a `kind` and an `apiVersion`.
};

// One member of a message's JSON, and the field that holds it.
struct MemberLayout {
  const FieldSchema* schema = nullptr;
  const FieldLayout* field = nullptr;
  // The inlined fields that lead to the message that declares `field`, outermost first.
  std::vector<const google::protobuf::FieldDescriptor*> inlined_through;
};

// A layout is built on first use, never changes and is never freed, so any thread may keep it.
class MessageLayout {
 public:
  static const MessageLayout& Of(const google::protobuf::Descriptor& message);

  const Schema& schema() const { return *schema_; }
  // The fields as the proto declares them, where an inlined message is one field.
  absl::Span<const FieldLayout> fields() const { return fields_; }
  // Returns the position in fields() of the field with this number, or -1 if there is none.
  int PositionOf(size_t number) const {
    return number < positions_.size() ? positions_[number] : -1;
  }
  // Returns the member of the message's JSON with exactly this name, or null if there is none.
  const MemberLayout* FindMember(absl::string_view name) const;

 private:
  class Cache;

  const google::protobuf::Descriptor* descriptor_ = nullptr;
  const Schema* schema_ = nullptr;
  std::vector<FieldLayout> fields_;
  std::vector<int> positions_;  // Indexes into `fields_`, by field number.
  absl::flat_hash_map<absl::string_view, MemberLayout> members_;
};

}  // namespace pinnace
