#include "services/controller-manager/shared/trimming.h"

#include <string>
#include <utility>

#include "libs/client/trimmed_client.h"
#include "libs/text/json.h"
#include "libs/text/simple_path.h"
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

ObjectPtr TrimCustomObject(const ObjectPtr& custom) {
  const ObjectPtr bare = WithoutFields(
      custom, {v1::ObjectMeta::kLabelsFieldNumber, v1::ObjectMeta::kAnnotationsFieldNumber,
               v1::ObjectMeta::kManagedFieldsFieldNumber});
  auto trimmed = bare->As<v1::CustomObject>();
  trimmed.set_content(TrimmedContentOf(*bare));
  trimmed.clear_status();
  return Object::FromBytes(bare->kind(), Encode(trimmed));
}

}  // namespace

ObjectPtr TrimForCache(ObjectPtr object) {
  if (object->kind().custom()) return TrimCustomObject(object);
  return WithoutManagedFields(std::move(object));
}

std::optional<int64_t> IntegerInSpec(const Object& custom, absl::string_view path) {
  const absl::StatusOr<Json> content = ParseJson(custom.spec_bytes());
  if (!content.ok()) return std::nullopt;
  const Json* value = FindAtSimplePath(*content, path);
  if (value == nullptr || !value->is_int64()) return std::nullopt;
  return value->get_int64();
}

}  // namespace pinnace::controller_manager
