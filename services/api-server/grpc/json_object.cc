#include "services/api-server/grpc/json_object.h"

#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/types/span.h>

#include "libs/kinds/manifests/manifest.h"
#include "libs/object/encode.h"
#include "libs/object/errors.h"
#include "libs/object/wire.h"
#include "libs/rpc/cluster_wire.h"
#include "pinnace/v1/meta.pb.h"
#include "services/api-server/grpc/encoding.h"

namespace pinnace::api_server {

bool IsJsonObject(absl::string_view wrapped) {
  wire::Field field;
  const bool has_field = wire::Reader(wrapped).Next(field);
  return has_field && field.number == kJsonFieldNumber && field.whole.size() == wrapped.size();
}

absl::StatusOr<TypedObject> ReadJsonObject(absl::string_view wrapped, const Catalog& catalog,
                                           JsonObjectOptions options) {
  const bool is_strict = options.validation == twin::FIELD_VALIDATION_STRICT;
  const ManifestOptions reading = {.allow_unknown_fields = !is_strict, .catalog = &catalog};
  absl::StatusOr<std::vector<Manifest>> manifests =
      ReadBuiltInManifests(wire::Bytes(wrapped, {kJsonFieldNumber}), "object.json", reading);
  if (!manifests.ok()) return BadRequestError(manifests.status().message());
  if (manifests->size() != 1) {
    return BadRequestError(absl::StrCat("object.json: it must hold one object, not ",
                                        manifests->size(), "; for several, call Apply or Batch"));
  }
  Manifest& manifest = manifests->front();
  if (absl::Status status = DecodeCustomManifests(absl::MakeSpan(*manifests), reading);
      !status.ok()) {
    const bool lacks_kind = manifest.kind == nullptr;
    return lacks_kind ? absl::NotFoundError(status.message()) : BadRequestError(status.message());
  }
  if (is_strict && !manifest.ignored_text_errors.empty()) {
    return BadRequestError(manifest.ignored_text_errors.front());
  }
  if (options.is_for_create) MutableMetadataOf(*manifest.message).clear_resource_version();
  TypedObject object{.wrapped = WrapObject(*manifest.kind, Encode(*manifest.message))};
  if (options.validation != twin::FIELD_VALIDATION_IGNORE) {
    object.warnings = std::move(manifest.warnings);
  }
  return object;
}

}  // namespace pinnace::api_server
