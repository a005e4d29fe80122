#include "services/controller-manager/shared/trimming.h"

#include <string>
#include <utility>

#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "libs/client/trimmed_client.h"
#include "libs/object/wire.h"
#include "libs/text/json.h"
#include "pinnace/v1/custom_object.pb.h"

namespace pinnace::controller_manager {
namespace {

// Returns the members of `value` that are integers, or objects that lead to integers.
boost::json::object IntegersIn(const Json& value) {
  boost::json::object kept;
  if (!value.is_object()) return kept;
  for (const auto& member : value.get_object()) {
    if (member.value().is_int64()) {
      kept[member.key()] = member.value();
    } else if (boost::json::object inner = IntegersIn(member.value()); !inner.empty()) {
      kept[member.key()] = std::move(inner);
    }
  }
  return kept;
}

std::string TrimmedContentOf(const Object& custom) {
  const absl::StatusOr<Json> content = ParseJson(custom.spec_bytes());
  const Json* spec = content.ok() ? FindMember(*content, "spec") : nullptr;
  boost::json::object kept;
  if (spec != nullptr) kept["spec"] = IntegersIn(*spec);
  return WriteJson(std::move(kept));
}

ObjectPtr TrimCustomObject(const Object& custom) {
  constexpr int kUnusedMetadata[] = {v1::ObjectMeta::kLabelsFieldNumber,
                                     v1::ObjectMeta::kAnnotationsFieldNumber,
                                     v1::ObjectMeta::kManagedFieldsFieldNumber};
  std::string bytes;
  wire::AppendBytes(bytes, kMetadataField, wire::Without(custom.metadata_bytes(), kUnusedMetadata));
  wire::AppendBytes(bytes, kSpecField, TrimmedContentOf(custom));
  bytes += wire::Without(custom.bytes(), {kMetadataField, kSpecField, kStatusField});
  bytes.shrink_to_fit();
  return Object::FromBytes(custom.kind(), std::move(bytes));
}

}  // namespace

ObjectPtr TrimForCache(ObjectPtr object) {
  if (object->kind().custom()) return TrimCustomObject(*object);
  return WithoutManagedFields(std::move(object));
}

std::optional<int64_t> IntegerInSpec(const Object& custom, absl::string_view path) {
  const absl::StatusOr<Json> content = ParseJson(custom.spec_bytes());
  if (!content.ok()) return std::nullopt;
  const Json* value = &*content;
  for (const absl::string_view name : absl::StrSplit(absl::StripPrefix(path, "."), '.')) {
    value = FindMember(*value, name);
    if (value == nullptr) return std::nullopt;
  }
  if (!value->is_int64()) return std::nullopt;
  return value->get_int64();
}

}  // namespace pinnace::controller_manager
