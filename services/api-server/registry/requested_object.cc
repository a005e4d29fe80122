#include "services/api-server/registry/requested_object.h"

#include <string>
#include <variant>

#include <absl/strings/str_cat.h>

#include "libs/kinds/scale_of.h"
#include "libs/object/errors.h"
#include "libs/object/wire.h"
#include "pinnace/v1/subresources.pb.h"
#include "services/api-server/registry/patching.h"
#include "services/api-server/registry/request_checks.h"
#include "services/api-server/registry/server_metadata.h"

namespace pinnace::api_server {
namespace {

// Returns the current object, with the fields of `body` that the subresource may change. The body's
// name, uid and resourceVersion count as preconditions.
absl::StatusOr<Message*> CopyIntoCurrent(const WriteRequest& request, Message& body) {
  v1::ObjectMeta& stated = MutableMetadataOf(body);
  if (absl::Status status = FillInKey(request, stated); !status.ok()) return status;
  if (absl::Status status = CheckUid(request, stated.uid()); !status.ok()) return status;

  Message& object = request.ParseCurrent();
  FieldErrors errors;
  request.subresource_row->copy_fields(body, object, errors);
  if (!errors.empty()) return InvalidError(request.kind, request.key.name, errors);
  if (!stated.resource_version().empty()) {
    MutableMetadataOf(object).set_resource_version(stated.resource_version());
  }
  return &object;
}

// Decodes the body of a status write without its spec, which would be decoded only to be dropped.
absl::StatusOr<Message*> DecodeAllButSpec(const WriteRequest& request, absl::string_view body) {
  std::string without_spec;
  without_spec.reserve(body.size());
  wire::Reader reader(body);
  for (wire::Field field; reader.Next(field);) {
    if (field.number != kSpecField) without_spec.append(field.whole.data(), field.whole.size());
  }
  // A malformed body is decoded whole, which gives the usual error.
  if (reader.malformed()) return DecodeAndPrune(request, body);
  return DecodeAndPrune(request, without_spec);
}

absl::StatusOr<Message*> ObjectOfUpdate(const WriteRequest& request, const Write::Update& update) {
  if (request.subresource == Subresource::kStatus) return DecodeAllButSpec(request, update.bytes);
  if (request.subresource == Subresource::kScale) {
    v1::Scale scale;
    if (absl::Status status = Decode(update.bytes, scale); !status.ok()) return status;
    return CopyIntoCurrent(request, scale);
  }
  absl::StatusOr<Message*> body = DecodeAndPrune(request, update.bytes);
  if (!body.ok() || !request.CopiesFields()) return body;
  return CopyIntoCurrent(request, **body);
}

absl::StatusOr<Message*> ObjectOfPatch(const WriteRequest& request, const Write::Patch& patch) {
  if (request.subresource == Subresource::kScale) {
    v1::Scale scale = ScaleToPatch(request.served, *request.live);
    if (absl::Status status = PatchMessage(request, patch, scale); !status.ok()) return status;
    if (request.kind.custom() && scale.spec().replicas() == kUnsetReplicas) {
      return BadRequestError(absl::StrCat("the spec replicas field \"",
                                          request.served.scale_paths.spec_replicas,
                                          "\" cannot be empty"));
    }
    return CopyIntoCurrent(request, scale);
  }
  Message& patched = request.ParseCurrent();
  if (absl::Status status = PatchMessage(request, patch, patched); !status.ok()) return status;
  if (!request.CopiesFields()) return &patched;
  return CopyIntoCurrent(request, patched);
}

absl::StatusOr<Message*> ObjectOfApply(const WriteRequest& request, const Write::Apply& apply) {
  absl::StatusOr<Message*> applied = ApplyConfiguration(request, apply);
  // Server-side apply itself confines a Scale to the replica count.
  const bool is_confined = !request.CopiesFields() || request.subresource == Subresource::kScale;
  if (!applied.ok() || is_confined) return applied;

  absl::StatusOr<Message*> object = CopyIntoCurrent(request, **applied);
  if (!object.ok()) return object;
  *MutableMetadataOf(**object).mutable_managed_fields() = MetadataOf(**applied).managed_fields();
  return object;
}

absl::StatusOr<Message*> ObjectOfScale(const WriteRequest& request, const Write::Scale& wanted) {
  v1::Scale scale;
  scale.mutable_spec()->set_replicas(wanted.replicas);
  return CopyIntoCurrent(request, scale);
}

}  // namespace

absl::StatusOr<Message*> RequestedObject(const WriteRequest& request) {
  const Write::Action& action = request.write.action;
  if (const auto* update = std::get_if<Write::Update>(&action)) {
    return ObjectOfUpdate(request, *update);
  }
  if (const auto* patch = std::get_if<Write::Patch>(&action)) return ObjectOfPatch(request, *patch);
  if (const auto* apply = std::get_if<Write::Apply>(&action)) return ObjectOfApply(request, *apply);
  if (const auto* scale = std::get_if<Write::Scale>(&action)) return ObjectOfScale(request, *scale);
  return DecodeAndPrune(request, std::get<Write::Create>(action).bytes);
}

}  // namespace pinnace::api_server
