#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/string_view.h>
#include <absl/types/span.h>

#include "libs/text/json.h"

namespace pinnace {

class Schema;
using SharedSchema = std::shared_ptr<const Schema>;

// What a value looks like in JSON.
enum class ValueType {
  kString,
  kBool,
  kInt32,
  kInt64,
  kDouble,
  kBytes,        // A string in base64.
  kQuantity,     // A string; a number is accepted too.
  kTime,         // An RFC 3339 string, in whole seconds.
  kMicroTime,    // An RFC 3339 string with six decimals.
  kIntOrString,  // A 32-bit integer or a string.
  kRawJson,      // Any JSON at all, such as FieldsV1 and RawExtension.
  kObject,       // An object whose members are Schema::fields().
  kList,         // A list of Schema::items().
  kMap,          // An object with any keys, whose values are Schema::items().
};

// How server-side apply merges a list: OpenAPI's x-kubernetes-list-type.
enum class ListType { kAtomic, kSet, kMap };

// How server-side apply merges a map or an object: OpenAPI's x-kubernetes-map-type.
enum class MapType { kGranular, kAtomic };

// How a strategic merge patch treats a field: OpenAPI's x-kubernetes-patch-strategy and
// x-kubernetes-patch-merge-key.
struct PatchStrategy {
  bool merge = false;        // The list is merged, not replaced.
  bool replace = false;      // The object is replaced, not merged.
  bool retain_keys = false;  // Clients send a $retainKeys directive with the field.
  std::string merge_key;     // The field that pairs up the items of a merged list of objects.
};

// One named member of an object.
struct FieldSchema {
  std::string name;  // The field's name in JSON.
  SharedSchema schema;
  bool required = false;
  Json default_value;  // What the field is read as when it is absent, or null if it has no default.
  // Makes server-side apply treat this field as one value, even if its schema is granular.
  bool atomic = false;
  PatchStrategy patch;
};

// The structure of a JSON value, as patches, server-side apply and advice need it. A Schema is a
// plain tree that knows nothing of protobuf; message_schema.h builds the trees of messages.
//
//   SharedSchema text = Schema::Scalar(ValueType::kString);
//   SharedSchema port = Schema::Object({.name = "Port"}, {{.name = "name", .schema = text}});
//   SharedSchema ports = Schema::List(port, ListType::kMap, {"name"});
//   ports->items().Find("name")->schema->type()  // kString
//
// A Schema does not change once it is shared, so any thread may read it.
class Schema {
 public:
  struct ObjectOptions {
    std::string name;  // "PodSpec"
    // "apps/v1" for an object whose JSON has `apiVersion` and `kind`, such as a Deployment or a
    // Scale, and empty for any other. Those two members are not among the object's fields.
    std::string api_version;
    MapType map_type = MapType::kGranular;
    // The schema of the members that are not among the fields, or null if there may be none.
    SharedSchema other_members;
    bool takes_any_value = false;  // Whether a scalar or an atomic list may stand for the object.
  };

  // `type` is any but kObject, kList and kMap.
  static SharedSchema Scalar(ValueType type);
  // `keys` names the fields that identify an item of a list whose type is ListType::kMap.
  static SharedSchema List(SharedSchema items, ListType list_type = ListType::kAtomic,
                           std::vector<std::string> keys = {});
  static SharedSchema Map(SharedSchema values, MapType map_type = MapType::kGranular);
  static std::shared_ptr<Schema> Object(ObjectOptions options,
                                        std::vector<FieldSchema> fields = {});
  // Returns the schema of a value that has none of its own, whose objects are granular and whose
  // lists are atomic, at any depth.
  static const SharedSchema& Deduced();
  // Appends a field to an object that is still being built. The field's schema may refer back to
  // the object, which is then never freed.
  void AddField(FieldSchema field);

  ValueType type() const { return type_; }
  // Whether server-side apply owns and replaces the value as a whole. Every scalar is atomic.
  bool atomic() const { return atomic_; }

  // An object's name, apiVersion and fields. They are empty for any other type.
  const std::string& name() const { return name_; }
  const std::string& api_version() const { return api_version_; }
  absl::Span<const FieldSchema> fields() const { return fields_; }
  // Returns the field with exactly this name, or null if there is none.
  const FieldSchema* Find(absl::string_view name) const;
  const Schema* other_members() const { return other_members_.get(); }
  bool takes_any_value() const { return takes_any_value_; }

  // The schema of a list's items or of a map's values. No other type has one.
  const Schema& items() const { return *items_; }
  ListType list_type() const { return list_type_; }
  const std::vector<std::string>& list_keys() const { return list_keys_; }

  // Returns the schema that lies inside all of the lists and maps around it: a string, for a map of
  // lists of strings. A scalar or an object returns itself.
  const Schema& Innermost() const;

 private:
  ValueType type_ = ValueType::kString;
  bool atomic_ = true;
  bool takes_any_value_ = false;

  std::string name_;
  std::string api_version_;
  std::vector<FieldSchema> fields_;
  absl::flat_hash_map<std::string, size_t> field_positions_;  // Indexes into `fields_`, by name.
  SharedSchema other_members_;

  SharedSchema items_;
  ListType list_type_ = ListType::kAtomic;
  std::vector<std::string> list_keys_;
};

}  // namespace pinnace
