#include "libs/schema/message_schema.h"

#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "libs/base/log.h"
#include "libs/object/kind_set.h"
#include "pinnace/v1/options.pb.h"

namespace pinnace {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

// The messages that are not kinds, but whose JSON has an `apiVersion` and a `kind`.
constexpr struct {
  absl::string_view message;
  absl::string_view api_version;
} kStatedApiVersions[] = {
    {"pinnace.v1.Binding", "v1"},
    {"pinnace.v1.DeleteOptions", "v1"},
    {"pinnace.v1.Eviction", "policy/v1"},
    {"pinnace.v1.Scale", "autoscaling/v1"},
    {"pinnace.v1.SelfSubjectAccessReview", "authorization.k8s.io/v1"},
    {"pinnace.v1.SelfSubjectReview", "authentication.k8s.io/v1"},
    {"pinnace.v1.SelfSubjectRulesReview", "authorization.k8s.io/v1"},
    {"pinnace.v1.Status", "v1"},
};

// The fields that Kubernetes marks with `+default`. Each is a key of a list, and the default tells
// which item is meant when the key is left out.
constexpr struct {
  absl::string_view field;
  const char* value;
} kStatedDefaults[] = {
    {"pinnace.v1.ContainerPort.protocol", "TCP"},
    {"pinnace.v1.LocalObjectReference.name", ""},
    {"pinnace.v1.ServicePort.protocol", "TCP"},
};

constexpr absl::string_view kUnions[] = {
    "pinnace.apiextensions.v1.JSONSchemaPropsOrArray",
    "pinnace.apiextensions.v1.JSONSchemaPropsOrBool",
    "pinnace.apiextensions.v1.JSONSchemaPropsOrStringArray",
};

const v1::FieldTraits& TraitsOf(const FieldDescriptor& field) {
  return field.options().GetExtension(v1::kube);
}

// Returns the `apiVersion` in the JSON of `message`, or an empty string if its JSON has none.
std::string StatedApiVersion(const Descriptor& message) {
  for (const Kind* kind : BuiltInKinds()) {
    // The name is compared first, as asking for a descriptor builds those of its whole file.
    if (kind->name == message.name() && kind->prototype().GetDescriptor() == &message) {
      return kind->ApiVersion();
    }
  }
  for (const auto& stated : kStatedApiVersions) {
    if (stated.message == message.full_name()) return std::string(stated.api_version);
  }
  return "";
}

// Returns what an absent field is read as, or null if it has no default.
Json DefaultOf(const FieldDescriptor& field) {
  for (const auto& stated : kStatedDefaults) {
    if (stated.field == field.full_name()) return stated.value;
  }
  if (field.is_repeated() || field.has_optional_keyword()) return nullptr;
  const ValueType type = ValueTypeOf(field);
  if (type == ValueType::kObject) return boost::json::object();
  if (!TraitsOf(field).always()) return nullptr;
  switch (type) {
    case ValueType::kString:
      return "";
    case ValueType::kBool:
      return false;
    case ValueType::kInt32:
    case ValueType::kInt64:
    case ValueType::kDouble:
      return 0;
    default:
      return nullptr;
  }
}

PatchStrategy PatchStrategyOf(const v1::FieldTraits& traits) {
  PatchStrategy patch = {.merge_key = traits.merge_key()};
  for (const absl::string_view strategy : absl::StrSplit(traits.patch(), ',')) {
    if (strategy == "merge") patch.merge = true;
    if (strategy == "replace") patch.replace = true;
    if (strategy == "retainKeys") patch.retain_keys = true;
  }
  return patch;
}

ListType ListTypeOf(const v1::FieldTraits& traits) {
  if (traits.list() == "set") return ListType::kSet;
  if (traits.list() == "map") return ListType::kMap;
  return ListType::kAtomic;
}

// Some messages are a single value in JSON, not an object.
ValueType TypeOfMessage(const Descriptor& message, const v1::FieldTraits& traits) {
  const std::string& name = message.full_name();
  if (name == "google.protobuf.StringValue") return ValueType::kQuantity;
  if (name == "google.protobuf.Timestamp") {
    return traits.microseconds() ? ValueType::kMicroTime : ValueType::kTime;
  }
  if (name == "pinnace.v1.IntOrString") return ValueType::kIntOrString;
  if (name == "pinnace.v1.FieldsV1" || name == "pinnace.v1.RawExtension" ||
      name == "pinnace.apiextensions.v1.JSON" || IsUnion(message)) {
    return ValueType::kRawJson;
  }
  return ValueType::kObject;
}

// The schemas of the messages that have been asked for, and of the messages that those hold.
class MessageSchemas {
 public:
  static MessageSchemas& Instance() {
    static auto* const instance = new MessageSchemas;
    return *instance;
  }

  const Schema& SchemaOf(const Descriptor& message) {
    const std::lock_guard lock(mutex_);
    return *FindOrBuild(message);
  }

  const Descriptor& DescriptorOf(const Schema& schema) {
    const std::lock_guard lock(mutex_);
    return *descriptors_.at(&schema);
  }

 private:
  SharedSchema FindOrBuild(const Descriptor& message) {
    if (const auto found = schemas_.find(&message); found != schemas_.end()) return found->second;
    const bool atomic = message.options().GetExtension(v1::kube_message).atomic();
    std::shared_ptr<Schema> schema =
        Schema::Object({.name = message.name(),
                        .api_version = StatedApiVersion(message),
                        .map_type = atomic ? MapType::kAtomic : MapType::kGranular});
    // The schema is recorded before its fields are built, since a message may hold itself.
    schemas_[&message] = schema;
    descriptors_[schema.get()] = &message;
    for (const FieldDescriptor* field : JsonFieldsOf(message)) {
      const v1::FieldTraits& traits = TraitsOf(*field);
      schema->AddField({.name = field->json_name(),
                        .schema = BuildFieldValue(*field),
                        .required = traits.required(),
                        .default_value = DefaultOf(*field),
                        .atomic = traits.map() == "atomic",
                        .patch = PatchStrategyOf(traits)});
    }
    return schema;
  }

  SharedSchema BuildFieldValue(const FieldDescriptor& field) {
    const ValueType type = ValueTypeOf(field);
    SharedSchema value = type == ValueType::kObject
                             ? FindOrBuild(*ValueDescriptorOf(field).message_type())
                             : Schema::Scalar(type);
    if (field.is_map()) return Schema::Map(std::move(value));
    if (!field.is_repeated()) return value;
    const v1::FieldTraits& traits = TraitsOf(field);
    std::vector<std::string> keys(traits.keys().begin(), traits.keys().end());
    return Schema::List(std::move(value), ListTypeOf(traits), std::move(keys));
  }

  std::mutex mutex_;  // Guards the members below. Every private function runs with it held.
  absl::flat_hash_map<const Descriptor*, SharedSchema> schemas_;
  absl::flat_hash_map<const Schema*, const Descriptor*> descriptors_;
};

}  // namespace

const Schema& SchemaOf(const Descriptor& message) {
  // A thread tends to ask for the same schema again and again, and then takes no lock.
  thread_local const Descriptor* last_message = nullptr;
  thread_local const Schema* last_schema = nullptr;
  if (last_message != &message) {
    last_schema = &MessageSchemas::Instance().SchemaOf(message);
    last_message = &message;
  }
  return *last_schema;
}

const Descriptor& DescriptorOf(const Schema& schema) {
  return MessageSchemas::Instance().DescriptorOf(schema);
}

std::vector<const FieldDescriptor*> JsonFieldsOf(const Descriptor& message) {
  std::vector<const FieldDescriptor*> fields;
  for (int i = 0; i < message.field_count(); ++i) {
    const FieldDescriptor& field = *message.field(i);
    if (TraitsOf(field).inlined()) {
      const std::vector<const FieldDescriptor*> inner = JsonFieldsOf(*field.message_type());
      fields.insert(fields.end(), inner.begin(), inner.end());
    } else {
      fields.push_back(&field);
    }
  }
  return fields;
}

const FieldDescriptor& ValueDescriptorOf(const FieldDescriptor& field) {
  return field.is_map() ? *field.message_type()->map_value() : field;
}

bool IsUnion(const Descriptor& message) {
  return absl::c_linear_search(kUnions, message.full_name());
}

ValueType ValueTypeOf(const FieldDescriptor& field) {
  const FieldDescriptor& value = ValueDescriptorOf(field);
  switch (value.type()) {
    case FieldDescriptor::TYPE_STRING:
      return ValueType::kString;
    case FieldDescriptor::TYPE_BOOL:
      return ValueType::kBool;
    case FieldDescriptor::TYPE_INT32:
      return ValueType::kInt32;
    case FieldDescriptor::TYPE_INT64:
      return ValueType::kInt64;
    case FieldDescriptor::TYPE_DOUBLE:
      return ValueType::kDouble;
    case FieldDescriptor::TYPE_BYTES:
      return ValueType::kBytes;
    case FieldDescriptor::TYPE_MESSAGE:
      return TypeOfMessage(*value.message_type(), TraitsOf(field));
    default:
      Die(absl::StrCat(value.full_name(), " has a type that the Kubernetes API does not use"));
  }
}

}  // namespace pinnace
