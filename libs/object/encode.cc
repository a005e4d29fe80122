#include "libs/object/encode.h"

#include <cstdint>
#include <vector>

#include <absl/container/node_hash_map.h>
#include <absl/strings/str_cat.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/timestamp.pb.h>
#include <google/protobuf/wrappers.pb.h>

#include "libs/object/errors.h"
#include "libs/object/nested_field.h"
#include "libs/object/quantity.h"
#include "libs/object/wire.h"
#include "pinnace/v1/meta.pb.h"
#include "pinnace/v1/options.pb.h"

namespace pinnace {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::StringValue;
using google::protobuf::Timestamp;

constexpr uint64_t kNanosPerMicrosecond = 1000;

// Normalising works on bytes, and follows a table of rules for each message type. Reflection would
// cost more than all the rest of a pod's creation.
struct FieldRule;
using MessageRules = std::vector<FieldRule>;  // Indexed by field number.

struct FieldRule {
  enum class Type { kUnknown, kScalar, kMessage, kTime, kMicroTime, kQuantity };
  Type type = Type::kUnknown;
  bool keep_if_empty = false;  // Whether an empty value differs from an absent one.
  // The wire types that the field may have. A repeated number may have either.
  bool may_be_varint = false;
  bool may_be_fixed64 = false;
  bool may_be_bytes = true;
  const MessageRules* message = nullptr;  // The rules of the field's own type, for kMessage.
};

const MessageRules& RulesFor(const Descriptor& descriptor);

FieldRule RulesFor(const FieldDescriptor& field) {
  FieldRule rule{.keep_if_empty = field.is_repeated() || field.has_optional_keyword() ||
                                  field.containing_type()->options().map_entry()};
  if (field.message_type() == nullptr) {
    rule.type = FieldRule::Type::kScalar;
    const bool is_string = field.cpp_type() == FieldDescriptor::CPPTYPE_STRING;
    rule.may_be_fixed64 = field.type() == FieldDescriptor::TYPE_DOUBLE;
    rule.may_be_varint = !is_string && !rule.may_be_fixed64;
    rule.may_be_bytes = is_string || field.is_repeated();
  } else if (field.message_type() == Timestamp::descriptor()) {
    const bool micro = field.options().GetExtension(v1::kube).microseconds();
    rule = {.type = micro ? FieldRule::Type::kMicroTime : FieldRule::Type::kTime};
  } else if (field.message_type() == StringValue::descriptor()) {
    rule.type = FieldRule::Type::kQuantity;
  } else {
    rule.type = FieldRule::Type::kMessage;
    rule.message = &RulesFor(*field.message_type());
  }
  return rule;
}

const MessageRules& RulesFor(const Descriptor& descriptor) {
  thread_local absl::node_hash_map<const Descriptor*, MessageRules> cache;
  const auto [entry, is_new] = cache.try_emplace(&descriptor);
  MessageRules& rules = entry->second;
  if (!is_new) return rules;
  for (int i = 0; i < descriptor.field_count(); ++i) {
    const auto number = static_cast<size_t>(descriptor.field(i)->number());
    if (rules.size() <= number) rules.resize(number + 1);
    rules[number] = RulesFor(*descriptor.field(i));
  }
  return rules;
}

// Returns a serialised Timestamp, cut to whole seconds or to whole microseconds.
std::string NormalizedTime(absl::string_view time, bool microseconds) {
  const uint64_t seconds = wire::Find(time, {Timestamp::kSecondsFieldNumber}).varint;
  const uint64_t nanos = wire::Find(time, {Timestamp::kNanosFieldNumber}).varint;
  std::string normalized;
  if (seconds != 0) wire::AppendVarint(normalized, Timestamp::kSecondsFieldNumber, seconds);
  if (microseconds && nanos >= kNanosPerMicrosecond) {
    wire::AppendVarint(normalized, Timestamp::kNanosFieldNumber,
                       nanos - nanos % kNanosPerMicrosecond);
  }
  return normalized;
}

// Returns a serialised quantity in its canonical spelling. Text that is not a quantity is returned
// as it is, for validation to refuse.
std::string NormalizedQuantity(absl::string_view message, bool keep_zero) {
  const absl::StatusOr<Quantity> quantity =
      Quantity::Parse(wire::Bytes(message, {StringValue::kValueFieldNumber}));
  if (!quantity.ok()) return std::string(message);
  std::string normalized;
  if (keep_zero || quantity->sign() != 0) {
    wire::AppendBytes(normalized, StringValue::kValueFieldNumber, quantity->ToString());
  }
  return normalized;
}

// Whether `field` has a wire type that its rule allows. Protobuf would keep a field of the wrong
// type as an unknown one, which the readers of wire.h would then misread.
bool HasWireTypeOf(const FieldRule& rule, const wire::Field& field) {
  const int wire_type = field.whole.front() & wire::kWireTypeMask;
  return (wire_type == wire::kVarint && rule.may_be_varint) ||
         (wire_type == wire::kFixed64 && rule.may_be_fixed64) ||
         (wire_type == wire::kLengthDelimited && rule.may_be_bytes);
}

enum class Normalized { kOk, kMalformed, kTooDeep };

// Appends the normalised form of `message`, which lies `depth` levels down, to `output`.
Normalized AppendNormalized(absl::string_view message, const MessageRules& rules, int depth,
                            std::string& output) {
  if (depth > kMaxMessageDepth) return Normalized::kTooDeep;
  wire::Reader reader(message);
  std::string value;
  for (wire::Field field; reader.Next(field);) {
    if (static_cast<size_t>(field.number) >= rules.size()) continue;
    const FieldRule& rule = rules[static_cast<size_t>(field.number)];
    if (rule.type != FieldRule::Type::kUnknown && !HasWireTypeOf(rule, field)) {
      return Normalized::kMalformed;
    }
    switch (rule.type) {
      case FieldRule::Type::kUnknown:
        continue;
      case FieldRule::Type::kScalar:
        if (rule.keep_if_empty || rule.may_be_fixed64 || field.varint != 0 ||
            !field.bytes.empty()) {
          output.append(field.whole.data(), field.whole.size());
        }
        continue;
      case FieldRule::Type::kMessage: {
        const wire::NestedField nested(output, field.number, field.bytes.size());
        const Normalized inner = AppendNormalized(field.bytes, *rule.message, depth + 1, output);
        if (inner != Normalized::kOk) return inner;
        if (nested.empty() && !rule.keep_if_empty) {
          nested.Discard();
        } else {
          nested.Close();
        }
        continue;
      }
      case FieldRule::Type::kTime:
      case FieldRule::Type::kMicroTime:
        value = NormalizedTime(field.bytes, rule.type == FieldRule::Type::kMicroTime);
        break;
      case FieldRule::Type::kQuantity:
        value = NormalizedQuantity(field.bytes, rule.keep_if_empty);
        break;
    }
    if (rule.keep_if_empty || !value.empty()) wire::AppendBytes(output, field.number, value);
  }
  return reader.malformed() ? Normalized::kMalformed : Normalized::kOk;
}

absl::Status DecodeError(const Message& message) {
  return BadRequestError(absl::StrCat("the bytes are not a protobuf ",
                                      message.GetDescriptor()->name(),
                                      ", or hold text that is not UTF-8"));
}

// Returns the normalised form of `bytes`, which should be a message of the type of `prototype`.
absl::StatusOr<std::string> NormalizedBytes(absl::string_view bytes, const Message& prototype) {
  std::string normalized;
  normalized.reserve(bytes.size());
  const Normalized result =
      AppendNormalized(bytes, RulesFor(*prototype.GetDescriptor()), /*depth=*/0, normalized);
  if (result == Normalized::kTooDeep) return NestedTooDeeplyError(prototype);
  if (result == Normalized::kMalformed) return DecodeError(prototype);
  return normalized;
}

}  // namespace

std::string Encode(const Message& message) {
  std::string bytes(message.ByteSizeLong(), '\0');
  google::protobuf::io::ArrayOutputStream array(bytes.data(), static_cast<int>(bytes.size()));
  {
    google::protobuf::io::CodedOutputStream stream(&array);
    stream.SetSerializationDeterministic(true);
    message.SerializeWithCachedSizes(&stream);
  }
  return bytes;
}

absl::Status Decode(absl::string_view bytes, Message& message) {
  google::protobuf::io::CodedInputStream input(reinterpret_cast<const uint8_t*>(bytes.data()),
                                               static_cast<int>(bytes.size()));
  input.SetRecursionLimit(kMaxMessageDepth);
  const bool parsed = message.ParseFromCodedStream(&input) && input.ConsumedEntireMessage();
  return parsed ? absl::OkStatus() : DecodeError(message);
}

absl::Status DecodeNormalized(absl::string_view bytes, Message& message) {
  const absl::StatusOr<std::string> normalized = NormalizedBytes(bytes, message);
  return normalized.ok() ? Decode(*normalized, message) : normalized.status();
}

void Normalize(Message& message) {
  const std::string bytes = Encode(message);
  const absl::StatusOr<std::string> normalized = NormalizedBytes(bytes, message);
  if (!normalized.ok() || *normalized == bytes) return;
  // Decoding could fail only on text that is not UTF-8, which the contract of Encode() rules out.
  Decode(*normalized, message).IgnoreError();
}

absl::Status NestedTooDeeplyError(const Message& message) {
  return BadRequestError(absl::StrCat("the ", message.GetDescriptor()->name(),
                                      " is nested too deeply: the limit is ", kMaxMessageDepth,
                                      " levels"));
}

const v1::ObjectMeta& MetadataOf(const Message& object) {
  const FieldDescriptor* field = object.GetDescriptor()->FindFieldByNumber(kMetadataField);
  return static_cast<const v1::ObjectMeta&>(object.GetReflection()->GetMessage(object, field));
}

v1::ObjectMeta& MutableMetadataOf(Message& object) {
  const FieldDescriptor* field = object.GetDescriptor()->FindFieldByNumber(kMetadataField);
  return static_cast<v1::ObjectMeta&>(*object.GetReflection()->MutableMessage(&object, field));
}

}  // namespace pinnace
