#include "services/api-server/registry/outlines.h"

#include <memory>
#include <string>
#include <utility>

#include "libs/object/encode.h"
#include "libs/object/errors.h"
#include "libs/object/wire.h"
#include "pinnace/v1/meta.pb.h"

namespace pinnace::api_server {

bool SeesOnlyOutline(const Identity& caller, const Kind& kind) {
  return caller.role == Identity::Role::kControllerManager &&
         (&kind == &kinds::kSecret || &kind == &kinds::kConfigMap);
}

void ReduceToOutline(const Identity& caller, ObjectPtr& object) {
  if (!object || !SeesOnlyOutline(caller, object->kind())) return;
  constexpr int kHidden[] = {v1::ObjectMeta::kAnnotationsFieldNumber,
                             v1::ObjectMeta::kManagedFieldsFieldNumber};
  std::string outline;
  wire::AppendBytes(outline, kMetadataField, wire::Without(object->metadata_bytes(), kHidden));
  object = Object::FromBytes(object->kind(), std::move(outline));
}

absl::StatusOr<Write> WriteOfWholeObject(Write write, const ObjectPtr& current) {
  if (!current || std::holds_alternative<Write::Delete>(write.action)) return write;
  auto* update = std::get_if<Write::Update>(&write.action);
  if (update == nullptr) {
    return ForbiddenError(current->kind(), current->name(),
                          "the controller-manager may only update or delete it");
  }
  const std::unique_ptr<Message> outline = current->kind().NewMessage();
  if (absl::Status status = Decode(update->bytes, *outline); !status.ok()) return status;
  const v1::ObjectMeta& wanted = MetadataOf(*outline);
  const std::unique_ptr<Message> whole = current->ToMessage();
  v1::ObjectMeta& metadata = MutableMetadataOf(*whole);
  metadata.set_uid(wanted.uid());
  metadata.set_resource_version(wanted.resource_version());
  *metadata.mutable_owner_references() = wanted.owner_references();
  *metadata.mutable_finalizers() = wanted.finalizers();
  update->bytes = Encode(*whole);
  return write;
}

}  // namespace pinnace::api_server
