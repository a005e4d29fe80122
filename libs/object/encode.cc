#include "libs/object/encode.h"

#include <vector>

#include <absl/container/node_hash_map.h>
#include <absl/strings/str_cat.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/timestamp.pb.h>
#include <google/protobuf/wrappers.pb.h>

#include "libs/object/errors.h"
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

// Normalising works on bytes, by a table for each message: reflection would cost more than the
// rest of a pod's creation.
struct FieldPlan;
using MessagePlan = std::vector<FieldPlan>;  // By field number.

struct FieldPlan {
  enum class Type { kUnknown, kScalar, kMessage, kTime, kMicroTime, kQuantity };
  Type type = Type::kUnknown;
  bool keep_if_empty = false;
  bool may_be_varint = false;
  bool may_be_bytes = true;
  const MessagePlan* message = nullptr;
};

const MessagePlan& PlanFor(const Descriptor& descriptor);

FieldPlan PlanFor(const FieldDescriptor& field) {
  FieldPlan plan{.keep_if_empty = field.is_repeated() || field.has_optional_keyword() ||
                                  field.containing_type()->options().map_entry()};
  if (field.message_type() == nullptr) {
    plan.type = FieldPlan::Type::kScalar;
    plan.may_be_varint = field.cpp_type() != FieldDescriptor::CPPTYPE_STRING;
    plan.may_be_bytes = !plan.may_be_varint || field.is_repeated();
  } else if (field.message_type() == Timestamp::descriptor()) {
    const bool micro = field.options().GetExtension(v1::kube).microseconds();
    plan = {.type = micro ? FieldPlan::Type::kMicroTime : FieldPlan::Type::kTime};
  } else if (field.message_type() == StringValue::descriptor()) {
    plan.type = FieldPlan::Type::kQuantity;
  } else {
    plan.type = FieldPlan::Type::kMessage;
    plan.message = &PlanFor(*field.message_type());
  }
  return plan;
}

const MessagePlan& PlanFor(const Descriptor& descriptor) {
  thread_local absl::node_hash_map<const Descriptor*, MessagePlan> plans;
  const auto [entry, is_new] = plans.try_emplace(&descriptor);
  MessagePlan& plan = entry->second;
  for (int i = 0; is_new && i < descriptor.field_count(); ++i) {
    const auto number = static_cast<size_t>(descriptor.field(i)->number());
    if (plan.size() <= number) plan.resize(number + 1);
    plan[number] = PlanFor(*descriptor.field(i));
  }
  return plan;
}

std::string NormalTime(absl::string_view time, bool microseconds) {
  const uint64_t seconds = wire::Find(time, {Timestamp::kSecondsFieldNumber}).varint;
  const uint64_t nanos = wire::Find(time, {Timestamp::kNanosFieldNumber}).varint;
  std::string normal;
  if (seconds != 0) wire::AppendVarint(normal, Timestamp::kSecondsFieldNumber, seconds);
  if (microseconds && nanos >= 1000) {
    wire::AppendVarint(normal, Timestamp::kNanosFieldNumber, nanos / 1000 * 1000);
  }
  return normal;
}

// Text that is no quantity is left for validation to refuse.
std::string NormalQuantity(absl::string_view message, bool keep_zero) {
  const absl::StatusOr<Quantity> quantity =
      Quantity::Parse(wire::Bytes(message, {StringValue::kValueFieldNumber}));
  if (!quantity.ok()) return std::string(message);
  std::string normal;
  if (keep_zero || quantity->sign() != 0) {
    wire::AppendBytes(normal, StringValue::kValueFieldNumber, quantity->ToString());
  }
  return normal;
}

// Protobuf would keep a field of the wrong type as an unknown one, and wire.h would then misread
// it.
bool HasWireTypeOf(const FieldPlan& rule, const wire::Field& field) {
  const int wire_type = field.whole.front() & 7;
  return (wire_type == 0 && rule.may_be_varint) || (wire_type == 2 && rule.may_be_bytes);
}

// False if `message` is malformed. No message contains itself, which bounds the depth.
bool AppendNormal(absl::string_view message, const MessagePlan& plan, std::string& output) {
  wire::Reader reader(message);
  std::string value;
  for (wire::Field field; reader.Next(field);) {
    if (static_cast<size_t>(field.number) >= plan.size()) continue;
    const FieldPlan& rule = plan[static_cast<size_t>(field.number)];
    if (rule.type != FieldPlan::Type::kUnknown && !HasWireTypeOf(rule, field)) return false;
    switch (rule.type) {
      case FieldPlan::Type::kUnknown:
        continue;
      case FieldPlan::Type::kScalar:
        if (rule.keep_if_empty || field.varint != 0 || !field.bytes.empty()) {
          output.append(field.whole.data(), field.whole.size());
        }
        continue;
      case FieldPlan::Type::kMessage:
        value.clear();
        value.reserve(field.bytes.size());
        if (!AppendNormal(field.bytes, *rule.message, value)) return false;
        break;
      case FieldPlan::Type::kTime:
      case FieldPlan::Type::kMicroTime:
        value = NormalTime(field.bytes, rule.type == FieldPlan::Type::kMicroTime);
        break;
      case FieldPlan::Type::kQuantity:
        value = NormalQuantity(field.bytes, rule.keep_if_empty);
        break;
    }
    if (rule.keep_if_empty || !value.empty()) wire::AppendBytes(output, field.number, value);
  }
  return !reader.malformed();
}

absl::Status NotA(const Message& message) {
  return BadRequestError(absl::StrCat("the bytes are not a protobuf ",
                                      message.GetDescriptor()->name(),
                                      ", or hold text that is not UTF-8"));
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
  if (message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) return absl::OkStatus();
  return NotA(message);
}

absl::Status DecodeNormalized(absl::string_view bytes, Message& message) {
  std::string normal;
  normal.reserve(bytes.size());
  if (!AppendNormal(bytes, PlanFor(*message.GetDescriptor()), normal)) return NotA(message);
  return Decode(normal, message);
}

void Normalize(Message& message) {
  // Only text that is not UTF-8 could fail to come back, and Encode() rules that out.
  DecodeNormalized(Encode(message), message).IgnoreError();
}

const v1::ObjectMeta& MetadataOf(const Message& object) {
  return static_cast<const v1::ObjectMeta&>(
      object.GetReflection()->GetMessage(object, object.GetDescriptor()->FindFieldByNumber(1)));
}

v1::ObjectMeta& MutableMetadataOf(Message& object) {
  return static_cast<v1::ObjectMeta&>(*object.GetReflection()->MutableMessage(
      &object, object.GetDescriptor()->FindFieldByNumber(1)));
}

}  // namespace pinnace
