#pragma once

#include <vector>

#include <google/protobuf/descriptor.h>

#include "libs/object/kind.h"
#include "libs/schema/schema.h"

// Builds the Schema of a protobuf message from its descriptor and from the options of
// proto/pinnace/v1/options.proto.
//
//   const Schema& spec = *SchemaOf(kinds::kPod).Find("spec")->schema;
//   spec.Find("containers")->patch.merge_key  // "name"
namespace pinnace {

// Returns the schema of a message type. It is built on first use and never freed, so any thread may
// keep a reference to it.
const Schema& SchemaOf(const google::protobuf::Descriptor& message);
inline const Schema& SchemaOf(const Message& message) { return SchemaOf(*message.GetDescriptor()); }
inline const Schema& SchemaOf(const Kind& kind) { return SchemaOf(kind.prototype()); }

// Returns the message type whose schema this is. `schema` must have come from SchemaOf().
const google::protobuf::Descriptor& DescriptorOf(const Schema& schema);

// Returns the fields of a message's JSON, in their order. The fields of an inlined message stand in
// its place.
std::vector<const google::protobuf::FieldDescriptor*> JsonFieldsOf(
    const google::protobuf::Descriptor& message);

// Returns the declaration of a field's values: the value of a map's entry, or else `field` itself.
const google::protobuf::FieldDescriptor& ValueDescriptorOf(
    const google::protobuf::FieldDescriptor& field);

// Whether the JSON of a message is the value of one of its fields, of which at most one is an
// object, one a list and one a boolean. To a Schema, such a message is raw JSON.
bool IsUnion(const google::protobuf::Descriptor& message);

// Returns the JSON type of a field's values, which is never kList or kMap.
ValueType ValueTypeOf(const google::protobuf::FieldDescriptor& field);

}  // namespace pinnace
