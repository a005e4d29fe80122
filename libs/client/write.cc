#include "libs/client/write.h"

#include <utility>

#include "libs/object/wire.h"
#include "pinnace/v1/meta.pb.h"

namespace pinnace {
namespace {

ObjectKey KeyOf(const Message& object) {
  const v1::ObjectMeta& metadata = MetadataOf(object);
  return {metadata.namespace_(), metadata.name()};
}

// Returns a write to `object` that has the object's uid as its precondition.
Write WriteTo(const Object& object, Write::Action action) {
  return {.kind = &object.kind(),
          .key = object.key(),
          .action = std::move(action),
          .if_uid = std::string(object.uid())};
}

}  // namespace

Write Write::ToCreate(const Message& object) {
  return {.kind = &KindOf(object), .key = KeyOf(object), .action = Create{Encode(object)}};
}

Write Write::ToUpdate(const Message& object, Subresource subresource) {
  return {
      .kind = &KindOf(object), .key = KeyOf(object), .action = Update{Encode(object), subresource}};
}

Write Write::ToSetStatus(const Object& object, const Message& status) {
  // A status write ignores the spec, so the spec is not sent.
  std::string bytes;
  wire::AppendBytes(bytes, kMetadataField, object.metadata_bytes());
  wire::AppendBytes(bytes, kStatusField, Encode(status));
  return {.kind = &object.kind(),
          .key = object.key(),
          .action = Update{std::move(bytes), Subresource::kStatus}};
}

Write Write::ToDelete(const Object& object, Delete options) { return WriteTo(object, options); }

Write Write::ToDelete(const Object& object) { return WriteTo(object, Delete()); }

Write Write::ToBind(const Object& pod, absl::string_view node) {
  return WriteTo(pod, Bind{std::string(node)});
}

}  // namespace pinnace
