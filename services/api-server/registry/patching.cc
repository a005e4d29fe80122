#include "services/api-server/registry/patching.h"

#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "libs/codec/field_validation.h"
#include "libs/codec/object_json.h"
#include "libs/codec/patch/json_patch.h"
#include "libs/codec/patch/merge_patch.h"
#include "libs/codec/patch/strategic_patch.h"
#include "libs/kinds/built_in.h"
#include "libs/object/errors.h"
#include "libs/schema/message_schema.h"
#include "services/api-server/registry/creation.h"
#include "services/api-server/registry/field_ownership.h"
#include "services/api-server/registry/scale.h"
#include "services/api-server/registry/update.h"

namespace pinnace::api_server {
namespace {

absl::StatusOr<Document> ParseBody(absl::string_view json) {
  absl::StatusOr<Document> body = ParseJsonBody(json);
  if (body.ok()) return body;
  return BadRequestError(absl::StrCat("error decoding patch: ", body.status().message()));
}

absl::StatusOr<Json> Patched(Write::Patch::Type type, const Message& target, const Json& patch) {
  if (type == Write::Patch::Type::kJson) return ApplyJsonPatch(ToJson(target), patch);
  if (type == Write::Patch::Type::kMerge) return ApplyMergePatch(ToJson(target), patch);
  return ApplyStrategicPatch(SchemaOf(target), ToJson(target), patch);
}

absl::Status CheckType(const Json& json, const Message& message) {
  const Schema& schema = SchemaOf(message);
  const absl::string_view kind = StringMember(json, "kind");
  const absl::string_view api_version = StringMember(json, "apiVersion");
  if ((kind.empty() || kind == schema.name()) &&
      (api_version.empty() || api_version == schema.api_version())) {
    return absl::OkStatus();
  }
  return BadRequestError(absl::StrCat("the kind and apiVersion must stay ", schema.name(), " and ",
                                      schema.api_version()));
}

// Unknown and repeated fields are refused, warned of or passed over, as the write asks.
absl::Status ValidateFields(const WriteContext& context, const std::vector<FieldProblem>& unknown,
                            const std::vector<DuplicateKey>& duplicates) {
  const FieldValidation mode = context.write.field_validation;
  return JudgeFields(duplicates, unknown, mode == FieldValidation::kStrict,
                     mode == FieldValidation::kWarn ? context.warnings : nullptr);
}

// Reads `result`, which the write's `body` led to, into `message`.
absl::Status ReadResult(const WriteContext& context, const Json& result, const Document& body,
                        Message& message) {
  std::vector<FieldProblem> unknown;
  if (absl::Status status = FromJson(result, message, &unknown); !status.ok()) return status;
  Normalize(message);
  return ValidateFields(context, unknown, body.duplicates);
}

// Patches `target` in place.
absl::Status PatchMessage(const WriteContext& context, const Write::Patch& patch, Message& target) {
  const absl::StatusOr<Document> body = ParseBody(patch.json);
  if (!body.ok()) return body.status();
  const absl::StatusOr<Json> result = Patched(patch.type, target, body->value);
  if (!result.ok()) return result.status();
  if (absl::Status status = CheckType(*result, target); !status.ok()) return status;
  if (const Json* metadata = FindMember(*result, "metadata");
      metadata == nullptr || (metadata->is_object() && !FindMember(*metadata, "name"))) {
    return BadRequestError("a patch may not remove the name of the object");
  }

  absl::Status read = ReadResult(context, *result, *body, target);
  if (read.ok()) return read;
  FieldErrors errors;
  errors.Invalid(FieldPath("patch"), read.message());
  return InvalidError(context.kind, context.key.name, errors);
}

}  // namespace

absl::StatusOr<WritePlan> PlanPatch(const WriteContext& context, const Write::Patch& patch) {
  if (patch.subresource == Subresource::kScale) {
    v1::Scale scale = ScaleOf(*context.current);
    if (absl::Status status = PatchMessage(context, patch, scale); !status.ok()) return status;
    return PlanScale(context, std::move(scale));
  }
  Message& object = context.ParseCurrent();
  if (absl::Status status = PatchMessage(context, patch, object); !status.ok()) return status;
  return PlanUpdate(context, object, patch.subresource);
}

absl::StatusOr<WritePlan> PlanApply(const WriteContext& context, const Write::Apply& apply) {
  if (context.write.field_manager.empty()) {
    FieldErrors errors;
    errors.Required(FieldPath("fieldManager"), "is required for apply patch");
    return InvalidError(context.kind, context.key.name, errors);
  }
  const absl::StatusOr<Document> body = ParseBody(apply.json);
  if (!body.ok()) return body.status();
  const Message* live = context.current ? &context.ParseCurrent() : nullptr;
  const absl::StatusOr<Json> result =
      ServerSideApply(BuiltInCatalog().StorageVersionOf(context.kind), live, body->value,
                      ManagedWriteOf(context, apply.subresource), {.force = apply.force});
  if (!result.ok()) return result.status();

  Message& object = context.NewMessage();
  if (absl::Status status = ReadResult(context, *result, *body, object); !status.ok()) {
    return status;
  }
  if (live != nullptr) return PlanUpdate(context, object, apply.subresource);
  if (MetadataOf(object).name().empty()) {
    return BadRequestError("metadata.name is required in an apply that creates the object");
  }
  if (absl::Status status = CheckUid(context, MetadataOf(object).uid()); !status.ok()) {
    return status;
  }
  return PlanCreation(context, object);
}

}  // namespace pinnace::api_server
