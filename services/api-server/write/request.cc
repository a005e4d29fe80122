#include "services/api-server/write/request.h"

#include <absl/strings/str_cat.h>

#include "libs/base/log.h"
#include "libs/object/encode.h"
#include "libs/object/well_known.h"
#include "libs/object/wire.h"
#include "pinnace/v1/meta.pb.h"

namespace pinnace::api_server {

Message& WriteRequest::NewMessage() const { return *kind.prototype().New(&arena); }

Message& WriteRequest::ParseCurrent() const {
  Message& message = NewMessage();
  if (!Decode(live->bytes(), message).ok()) {
    Die(absl::StrCat("the stored ", kind.name, " ", key.ToString(), " does not parse"));
  }
  return message;
}

absl::StatusOr<Message*> WriteRequest::DecodeBody(absl::string_view bytes) const {
  Message& message = NewMessage();
  if (absl::Status status = DecodeNormalized(bytes, message); !status.ok()) return status;
  return &message;
}

ManagedWrite WriteRequest::AsManagedWrite() const {
  ManagedWrite managed{.manager = write.field_manager, .time = now};
  // A subresource that takes the whole object, as finalize does, is recorded as an ordinary update.
  if (subresource == Subresource::kStatus || CopiesFields()) {
    managed.subresource = subresource.name();
  }
  return managed;
}

bool IsComponent(const Identity& caller) {
  using enum Identity::Role;
  return caller.role == kApiServer || caller.role == kControllerManager ||
         caller.role == kScheduler || caller.role == kAgent;
}

Subresource SubresourceOf(const Write& write) {
  if (const auto* update = std::get_if<Write::Update>(&write.action)) return update->subresource;
  if (const auto* patch = std::get_if<Write::Patch>(&write.action)) return patch->subresource;
  if (const auto* apply = std::get_if<Write::Apply>(&write.action)) return apply->subresource;
  if (std::holds_alternative<Write::Scale>(write.action)) return Subresource::kScale;
  if (std::holds_alternative<Write::Bind>(write.action)) return Subresource::kBinding;
  if (std::holds_alternative<Write::Evict>(write.action)) return Subresource::kEviction;
  return Subresource::kNone;
}

absl::string_view BodyOf(const Write& write) {
  if (const auto* create = std::get_if<Write::Create>(&write.action)) return create->bytes;
  if (const auto* update = std::get_if<Write::Update>(&write.action)) return update->bytes;
  return {};
}

void DefaultNamespaceOf(const Kind& kind, ObjectKey& key) {
  if (!kind.namespaced) {
    key.ns.clear();
  } else if (key.ns.empty()) {
    key.ns = kDefaultNamespace;
  }
}

void CompleteKey(Write& write) {
  if (write.kind == nullptr) return;  // The pipeline refuses such a write.
  const auto stated_in_body = [&write](int metadata_field) {
    return std::string(wire::Bytes(BodyOf(write), {kMetadataField, metadata_field}));
  };
  ObjectKey& key = write.key;
  if (key.name.empty()) key.name = stated_in_body(v1::ObjectMeta::kNameFieldNumber);
  if (key.ns.empty()) key.ns = stated_in_body(v1::ObjectMeta::kNamespaceFieldNumber);
  DefaultNamespaceOf(*write.kind, key);
}

}  // namespace pinnace::api_server
