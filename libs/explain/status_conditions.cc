#include "libs/explain/status_conditions.h"

#include <string>

#include <absl/strings/string_view.h>
#include <google/protobuf/descriptor.h>

#include "libs/object/wire.h"
#include "libs/text/json.h"

namespace pinnace {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

// Returns the field status.conditions of the kind's message, or null if it has none.
const FieldDescriptor* ConditionsFieldOf(const Kind& kind) {
  const FieldDescriptor* status = kind.prototype().GetDescriptor()->FindFieldByName("status");
  if (status == nullptr || status->message_type() == nullptr) return nullptr;
  return status->message_type()->FindFieldByName("conditions");
}

// Returns the field `name` of a serialised message of type `type`. Each kind numbers the fields of
// its conditions in its own way.
wire::Field FieldNamed(absl::string_view message, const Descriptor& type, const std::string& name) {
  const FieldDescriptor* field = type.FindFieldByName(name);
  if (field == nullptr) return {};
  return wire::Find(message, {field->number()});
}

int64_t ObservedGenerationIn(absl::string_view message, const Descriptor& type) {
  return static_cast<int64_t>(FieldNamed(message, type, "observed_generation").varint);
}

std::vector<StatusCondition> ConditionsOfBuiltIn(const Object& object) {
  const FieldDescriptor* conditions_field = ConditionsFieldOf(object.kind());
  if (conditions_field == nullptr) return {};
  const Descriptor& type = *conditions_field->message_type();
  const absl::string_view status = object.status_bytes();
  const int64_t generation_of_status =
      ObservedGenerationIn(status, *conditions_field->containing_type());

  std::vector<StatusCondition> conditions;
  wire::Reader reader(status);
  for (wire::Field field; reader.Next(field);) {
    if (field.number != conditions_field->number()) continue;
    const int64_t own_generation = ObservedGenerationIn(field.bytes, type);
    conditions.push_back(
        {.type = std::string(FieldNamed(field.bytes, type, "type").bytes),
         .status = std::string(FieldNamed(field.bytes, type, "status").bytes),
         .reason = std::string(FieldNamed(field.bytes, type, "reason").bytes),
         .message = std::string(FieldNamed(field.bytes, type, "message").bytes),
         .observed_generation = own_generation != 0 ? own_generation : generation_of_status});
  }
  return conditions;
}

int64_t ObservedGenerationIn(const Json& parent) {
  const Json* generation = FindMember(parent, "observedGeneration");
  return generation != nullptr && generation->is_int64() ? generation->get_int64() : 0;
}

std::vector<StatusCondition> ConditionsOfCustom(const Object& object) {
  const Json status = ParseJson(object.status_bytes()).value_or(Json());
  const Json* entries = FindMember(status, "conditions");
  if (entries == nullptr || !entries->is_array()) return {};
  const int64_t generation_of_status = ObservedGenerationIn(status);

  std::vector<StatusCondition> conditions;
  for (const Json& entry : entries->get_array()) {
    const absl::string_view type = StringMember(entry, "type");
    if (type.empty()) continue;
    const int64_t own_generation = ObservedGenerationIn(entry);
    conditions.push_back(
        {.type = std::string(type),
         .status = std::string(StringMember(entry, "status")),
         .reason = std::string(StringMember(entry, "reason")),
         .message = std::string(StringMember(entry, "message")),
         .observed_generation = own_generation != 0 ? own_generation : generation_of_status});
  }
  return conditions;
}

}  // namespace

bool HasConditions(const Kind& kind) { return kind.custom() || ConditionsFieldOf(kind) != nullptr; }

std::vector<StatusCondition> ConditionsOf(const Object& object) {
  return object.kind().custom() ? ConditionsOfCustom(object) : ConditionsOfBuiltIn(object);
}

}  // namespace pinnace
