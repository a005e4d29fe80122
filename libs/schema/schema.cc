#include "libs/schema/schema.h"

#include <algorithm>
#include <memory>
#include <utility>

#include <absl/base/thread_annotations.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/synchronization/mutex.h>

#include "libs/base/log.h"
#include "pinnace/v1/options.pb.h"

namespace pinnace {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

ValueType TypeOfMessage(const Descriptor& message, const v1::FieldTraits& traits) {
  const std::string& name = message.full_name();
  if (name == "google.protobuf.StringValue") return ValueType::kQuantity;
  if (name == "google.protobuf.Timestamp") {
    return traits.microseconds() ? ValueType::kMicroTime : ValueType::kTime;
  }
  if (name == "pinnace.v1.IntOrString") return ValueType::kIntOrString;
  if (name == "pinnace.v1.FieldsV1" || name == "pinnace.v1.RawExtension") {
    return ValueType::kRawJson;
  }
  return ValueType::kMessage;
}

ValueType TypeOf(const FieldDescriptor& value, const v1::FieldTraits& traits) {
  switch (value.type()) {
    case FieldDescriptor::TYPE_STRING:
      return ValueType::kString;
    case FieldDescriptor::TYPE_BOOL:
      return ValueType::kBool;
    case FieldDescriptor::TYPE_INT32:
      return ValueType::kInt32;
    case FieldDescriptor::TYPE_INT64:
      return ValueType::kInt64;
    case FieldDescriptor::TYPE_BYTES:
      return ValueType::kBytes;
    case FieldDescriptor::TYPE_MESSAGE:
      return TypeOfMessage(*value.message_type(), traits);
    default:
      Die(absl::StrCat(value.full_name(), " has a type that the Kubernetes API does not use"));
  }
}

bool IsWrittenWhenUnset(const FieldSchema& field) {
  if (field.always) return true;
  // The one struct that Kubernetes tags omitzero.
  if (field.descriptor->full_name() == "pinnace.v1.ObjectMeta.creation_timestamp") return false;
  return field.shape == Shape::kSingle && !field.optional &&
         field.descriptor->message_type() != nullptr;
}

bool IsAtomic(const FieldSchema& field, const v1::FieldTraits& traits) {
  if (field.shape == Shape::kList) return field.list_type == ListType::kAtomic;
  if (field.shape == Shape::kSingle && field.message == nullptr) return true;
  if (!traits.map().empty()) return traits.map() == "atomic";
  return field.shape == Shape::kSingle && field.message->atomic();
}

void SetMergeRules(const v1::FieldTraits& traits, FieldSchema& field) {
  field.patch_strategy = traits.patch();
  for (absl::string_view strategy : absl::StrSplit(traits.patch(), ',')) {
    field.patch_merge |= strategy == "merge";
    field.patch_replace |= strategy == "replace";
    field.patch_retain_keys |= strategy == "retainKeys";
  }
  field.merge_key = traits.merge_key();
  if (traits.list() == "set") field.list_type = ListType::kSet;
  if (traits.list() == "map") field.list_type = ListType::kMap;
  field.list_keys.assign(traits.keys().begin(), traits.keys().end());
  field.atomic = IsAtomic(field, traits);
}

const std::string& PackageOf(const Descriptor& message) {
  const std::string& own = message.options().GetExtension(v1::kube_message).schema_package();
  return own.empty() ? message.file()->options().GetExtension(v1::schema_package) : own;
}

// Templates have metadata too, but are never sent alone.
bool HasTypeMeta(const Descriptor& message) {
  return message.name() == "DeleteOptions" || (message.FindFieldByName("metadata") != nullptr &&
                                               !absl::EndsWith(message.name(), "TemplateSpec") &&
                                               message.name() != "PersistentVolumeClaimTemplate");
}

// "io.k8s.api.coordination.v1" gives "coordination.k8s.io/v1".
std::string ApiVersionOf(absl::string_view package) {
  const std::vector<absl::string_view> parts = absl::StrSplit(package, '.');
  if (parts.size() < 2) return "";
  const absl::string_view group = parts[parts.size() - 2];
  if (group == "core" || group == "meta") return std::string(parts.back());
  const bool bare =
      group == "apps" || group == "autoscaling" || group == "batch" || group == "policy";
  const char* domain = group == "rbac" ? ".authorization.k8s.io" : bare ? "" : ".k8s.io";
  return absl::StrCat(group, domain, "/", parts.back());
}

}  // namespace

class Schema::Cache {
 public:
  const Schema& Get(const Descriptor& descriptor) {
    absl::MutexLock lock(&mutex_);
    return Build(descriptor);
  }

 private:
  const Schema& Build(const Descriptor& descriptor) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    std::unique_ptr<Schema>& slot = schemas_[&descriptor];
    if (slot != nullptr) return *slot;
    if (std::cmp_greater(descriptor.field_count(), kMaxDeclaredFields)) {
      Die(absl::StrCat(descriptor.full_name(), " has too many fields for the JSON codec"));
    }
    slot = std::make_unique<Schema>();
    Schema& schema = *slot;  // Describing the fields may move the slot.
    schema.descriptor_ = &descriptor;
    schema.openapi_name_ = absl::StrCat(PackageOf(descriptor), ".", descriptor.name());
    if (HasTypeMeta(descriptor)) schema.api_version_ = ApiVersionOf(PackageOf(descriptor));
    schema.atomic_ = descriptor.options().GetExtension(v1::kube_message).atomic();
    for (int i = 0; i < descriptor.field_count(); ++i) Add(Describe(*descriptor.field(i)), schema);
    for (const FieldSchema& field : schema.fields_) schema.by_name_[field.name] = &field;
    return schema;
  }

  FieldSchema Describe(const FieldDescriptor& descriptor) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    const v1::FieldTraits& traits = descriptor.options().GetExtension(v1::kube);
    const FieldDescriptor& value =
        descriptor.is_map() ? *descriptor.message_type()->map_value() : descriptor;
    FieldSchema field;
    field.name = descriptor.json_name();
    field.json_key = absl::StrCat("\"", field.name, "\":");
    field.descriptor = &descriptor;
    field.type = TypeOf(value, traits);
    if (descriptor.is_repeated()) field.shape = descriptor.is_map() ? Shape::kMap : Shape::kList;
    if (field.type == ValueType::kMessage) field.message = &Build(*value.message_type());
    field.optional = descriptor.has_optional_keyword();
    field.required = traits.required();
    field.always = traits.always();
    field.inlined = traits.inlined();
    field.written_when_unset = IsWrittenWhenUnset(field);
    SetMergeRules(traits, field);
    return field;
  }

  static void Add(const FieldSchema& field, Schema& schema) {
    const size_t number = field.descriptor->number();
    schema.by_number_.resize(std::max(schema.by_number_.size(), number + 1), -1);
    schema.by_number_[number] = static_cast<int>(schema.declared_.size());
    schema.declared_.push_back(field);
    if (!field.inlined) {
      schema.fields_.push_back(field);
      return;
    }
    for (FieldSchema inner : field.message->fields()) {
      inner.inlined_through.insert(inner.inlined_through.begin(), field.descriptor);
      schema.fields_.push_back(std::move(inner));
    }
  }

  absl::Mutex mutex_;
  absl::flat_hash_map<const Descriptor*, std::unique_ptr<Schema>> schemas_ ABSL_GUARDED_BY(mutex_);
};

const Schema& Schema::Of(const Descriptor& descriptor) {
  static auto* const cache = new Cache;
  // A list or a watch asks for the same schema again and again.
  thread_local const Schema* last = nullptr;
  if (last == nullptr || last->descriptor_ != &descriptor) last = &cache->Get(descriptor);
  return *last;
}

const FieldSchema* Schema::Find(absl::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : found->second;
}

}  // namespace pinnace
