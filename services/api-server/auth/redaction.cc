#include "services/api-server/auth/redaction.h"

#include <memory>
#include <string>
#include <utility>
#include <variant>

#include "libs/object/encode.h"
#include "libs/object/errors.h"
#include "libs/object/wire.h"
#include "libs/views/definitions.h"
#include "pinnace/v1/meta.pb.h"

namespace pinnace::api_server {
namespace {

bool SeesRedactedObjects(const Identity& caller) {
  return caller.role == Identity::Role::kControllerManager;
}

bool HoldsPrivateData(const Kind& kind) {
  return &kind == &kinds::kSecret || &kind == &kinds::kConfigMap;
}

}  // namespace

bool ChangesOnlyOwnersAndFinalizers(const Identity& caller, const Kind& kind) {
  return SeesRedactedObjects(caller) &&
         (HoldsPrivateData(kind) || &kind == &kinds::kCustomResourceDefinition || kind.custom());
}

void RedactFor(const Identity& caller, ObjectPtr& object) {
  if (!object || !SeesRedactedObjects(caller)) return;
  if (&object->kind() == &kinds::kCustomResourceDefinition) {
    object = Object::FromBytes(object->kind(), WithoutSchemas(object->bytes()));
  }
  if (!HoldsPrivateData(object->kind())) return;
  constexpr int kHiddenMetadata[] = {v1::ObjectMeta::kAnnotationsFieldNumber,
                                     v1::ObjectMeta::kManagedFieldsFieldNumber};
  const std::string metadata = wire::Without(object->metadata_bytes(), kHiddenMetadata);
  std::string redacted;
  wire::AppendBytes(redacted, kMetadataField, metadata);
  object = Object::FromBytes(object->kind(), std::move(redacted));
}

WatchHandler RedactingFor(const Identity& caller, WatchHandler handler) {
  if (!SeesRedactedObjects(caller)) return handler;
  handler.on_batch = [caller, deliver = std::move(handler.on_batch)](WatchBatch batch) mutable {
    for (WatchEvent& event : batch.events) RedactFor(caller, event.object);
    deliver(std::move(batch));
  };
  return handler;
}

absl::Status RestoreRedactedFields(Write& write, const ObjectPtr& current) {
  if (!current || std::holds_alternative<Write::Delete>(write.action)) return absl::OkStatus();
  auto* update = std::get_if<Write::Update>(&write.action);
  if (update == nullptr) {
    return ForbiddenError(current->kind(), current->name(),
                          "the controller-manager may only update or delete it");
  }
  const std::unique_ptr<Message> redacted = current->kind().NewMessage();
  if (absl::Status status = Decode(update->bytes, *redacted); !status.ok()) return status;
  const v1::ObjectMeta& wanted = MetadataOf(*redacted);

  const std::unique_ptr<Message> whole = current->ToMessage();
  v1::ObjectMeta& metadata = MutableMetadataOf(*whole);
  metadata.set_uid(wanted.uid());
  metadata.set_resource_version(wanted.resource_version());
  *metadata.mutable_owner_references() = wanted.owner_references();
  *metadata.mutable_finalizers() = wanted.finalizers();
  update->bytes = Encode(*whole);
  return absl::OkStatus();
}

}  // namespace pinnace::api_server
