#pragma once

#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/string_view.h>
#include <absl/types/span.h>
#include <google/protobuf/descriptor.h>

#include "libs/object/kind.h"

namespace pinnace {

class Schema;

// What one value looks like in JSON. For a list or a map, this describes its items.
enum class ValueType {
  kString,
  kBool,
  kInt32,
  kInt64,
  kBytes,        // A string in base64.
  kQuantity,     // A string; a number is accepted too.
  kTime,         // An RFC 3339 string, in whole seconds.
  kMicroTime,    // The same with six decimals.
  kIntOrString,  // A 32-bit integer or a string.
  kRawJson,      // Any JSON at all: FieldsV1 and RawExtension.
  kMessage,      // An object, described by FieldSchema::message.
};

enum class Shape { kSingle, kList, kMap };

// How server-side apply merges a list.
enum class ListType { kAtomic, kSet, kMap };

struct FieldSchema {
  std::string name;      // As JSON spells it.
  std::string json_key;  // The name in quotes, and a colon.
  ValueType type = ValueType::kString;
  Shape shape = Shape::kSingle;
  const Schema* message = nullptr;  // Set when `type` is kMessage.

  bool optional = false;  // Absent and zero differ.
  bool required = false;  // OpenAPI says so.
  bool always = false;    // Declared without Go's omitempty.
  // JSON holds the field even when it is not set. Besides `always`, that is so for messages, times
  // and quantities that are not optional, since Go never omits a struct.
  bool written_when_unset = false;
  bool inlined = false;  // Only among Schema::declared_fields().

  // Strategic merge patch.
  std::string patch_strategy;  // As declared: "merge,retainKeys".
  bool patch_merge = false;
  bool patch_replace = false;
  bool patch_retain_keys = false;
  std::string merge_key;

  // Server-side apply.
  ListType list_type = ListType::kAtomic;
  std::vector<std::string> list_keys;
  // The field's whole value is owned and replaced as one: a scalar, raw JSON, or an atomic list,
  // map or message. The items of a list or map that is not atomic may be: see Schema::atomic().
  bool atomic = true;

  const google::protobuf::FieldDescriptor* descriptor = nullptr;
  // The inlined fields that lead to the message holding `descriptor`, outermost first.
  std::vector<const google::protobuf::FieldDescriptor*> inlined_through;
};

// A message as Kubernetes' JSON sees it. Schemas are built on first use, never change and are never
// freed, so any thread may keep a pointer to one.
//
//   const FieldSchema* spec = Schema::Of(kinds::kPod).Find("spec");
//   spec->message->Find("containers")->merge_key  // "name"
//
// `apiVersion` and `kind` are not among the fields of an object: see api_version().
class Schema {
 public:
  static constexpr size_t kMaxDeclaredFields = 64;

  static const Schema& Of(const google::protobuf::Descriptor& descriptor);
  static const Schema& Of(const Message& message) { return Of(*message.GetDescriptor()); }
  static const Schema& Of(const Kind& kind) { return Of(kind.prototype()); }

  const google::protobuf::Descriptor& descriptor() const { return *descriptor_; }
  const std::string& name() const { return descriptor_->name(); }    // "PodSpec"
  const std::string& openapi_name() const { return openapi_name_; }  // "io.k8s.api.core.v1.PodSpec"
  // "apps/v1" for a message whose JSON has `apiVersion` and `kind` (a kind, Status, Scale,
  // DeleteOptions and the like), and empty for any other.
  const std::string& api_version() const { return api_version_; }
  // Server-side apply replaces such a message as a whole.
  bool atomic() const { return atomic_; }

  // In the order in which they are written, with those of inlined messages in their place.
  absl::Span<const FieldSchema> fields() const { return fields_; }
  // One of fields(), or null. Case matters.
  const FieldSchema* Find(absl::string_view name) const;

  // The fields as the proto declares them, where an inlined message is one field.
  absl::Span<const FieldSchema> declared_fields() const { return declared_; }
  // The position in declared_fields() of the field with this number, or -1.
  int IndexOf(size_t number) const { return number < by_number_.size() ? by_number_[number] : -1; }

 private:
  class Cache;

  const google::protobuf::Descriptor* descriptor_ = nullptr;
  std::string openapi_name_;
  std::string api_version_;
  bool atomic_ = false;
  std::vector<FieldSchema> fields_;
  std::vector<FieldSchema> declared_;
  absl::flat_hash_map<absl::string_view, const FieldSchema*> by_name_;
  std::vector<int> by_number_;
};

}  // namespace pinnace
