#include "libs/object/equality.h"

#include <absl/status/statusor.h>
#include <google/protobuf/wrappers.pb.h>

#include "libs/object/encode.h"
#include "libs/object/quantity.h"
#include "libs/object/wire.h"

namespace pinnace {
namespace {

absl::StatusOr<Quantity> QuantityIn(absl::string_view message) {
  return Quantity::Parse(wire::Bytes(message, {google::protobuf::StringValue::kValueFieldNumber}));
}

}  // namespace

bool SemanticallyEqualBytes(const google::protobuf::Descriptor& type, absl::string_view a,
                            absl::string_view b) {
  if (a == b) return true;
  if (&type == google::protobuf::StringValue::descriptor()) {
    const absl::StatusOr<Quantity> first = QuantityIn(a);
    const absl::StatusOr<Quantity> second = QuantityIn(b);
    return first.ok() && second.ok() && *first == *second;
  }
  wire::Reader first_reader(a);
  wire::Reader second_reader(b);
  wire::Field first;
  wire::Field second;
  while (first_reader.Next(first)) {
    if (!second_reader.Next(second)) return false;
    if (first.number != second.number) return false;
    if (first.whole == second.whole) continue;
    const google::protobuf::FieldDescriptor* field = type.FindFieldByNumber(first.number);
    if (field == nullptr || field->message_type() == nullptr) return false;
    if (!SemanticallyEqualBytes(*field->message_type(), first.bytes, second.bytes)) return false;
  }
  const bool second_has_more = second_reader.Next(second);
  return !second_has_more;
}

bool SemanticallyEqual(const Message& a, const Message& b) {
  return SemanticallyEqualBytes(*a.GetDescriptor(), Encode(a), Encode(b));
}

}  // namespace pinnace
