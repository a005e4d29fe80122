#include "services/api-server/registry/secrets.h"

#include <string>
#include <utility>

#include "libs/api/errors.h"
#include "libs/api/wire.h"
#include "pinnace/v1/config.pb.h"

namespace pinnace {

bool SeesOnlyOutline(const Identity& caller, const Kind& kind) {
  return caller.role == Identity::Role::kControllerManager && &kind == &kinds::kSecret;
}

void HideSecretData(const Identity& caller, ObjectPtr& object) {
  if (!object || !SeesOnlyOutline(caller, object->kind())) return;
  constexpr int kHidden[] = {v1::ObjectMeta::kAnnotationsFieldNumber,
                             v1::ObjectMeta::kManagedFieldsFieldNumber};
  std::string outline;
  wire::AppendBytes(outline, kMetadataField, wire::Without(object->metadata_bytes(), kHidden));
  object = Object::FromBytes(kinds::kSecret, std::move(outline));
}

absl::StatusOr<Write> WriteOfWholeSecret(Write write, const ObjectPtr& current) {
  if (!current || std::holds_alternative<Write::Delete>(write.action)) return write;
  auto* update = std::get_if<Write::Update>(&write.action);
  if (update == nullptr) {
    return ForbiddenError(kinds::kSecret, current->name(),
                          "the controller-manager may only update or delete a Secret");
  }
  v1::Secret outline;
  if (absl::Status status = Decode(update->bytes, outline); !status.ok()) return status;
  auto whole = current->As<v1::Secret>();
  v1::ObjectMeta& metadata = *whole.mutable_metadata();
  metadata.set_uid(outline.metadata().uid());
  metadata.set_resource_version(outline.metadata().resource_version());
  *metadata.mutable_owner_references() = outline.metadata().owner_references();
  *metadata.mutable_finalizers() = outline.metadata().finalizers();
  update->bytes = Encode(whole);
  return write;
}

}  // namespace pinnace
