#include "services/api-server/registry/patching.h"

#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>

#include "libs/codec/field_validation.h"
#include "libs/codec/object_json.h"
#include "libs/codec/patch/json_patch.h"
#include "libs/codec/patch/managed_fields.h"
#include "libs/codec/patch/merge_patch.h"
#include "libs/codec/patch/strategic_patch.h"
#include "libs/object/errors.h"
#include "libs/schema/message_schema.h"

namespace pinnace::api_server {
namespace {

absl::StatusOr<Document> ParsePatchBody(absl::string_view json) {
  absl::StatusOr<Document> body = ParseJsonBody(json);
  if (body.ok()) return body;
  return BadRequestError(absl::StrCat("error decoding patch: ", body.status().message()));
}

absl::StatusOr<Json> PatchedJson(Write::Patch::Type type, const Message& target,
                                 const Json& patch) {
  if (type == Write::Patch::Type::kJson) return ApplyJsonPatch(ToJson(target), patch);
  if (type == Write::Patch::Type::kMerge) return ApplyMergePatch(ToJson(target), patch);
  return ApplyStrategicPatch(SchemaOf(target), ToJson(target), patch);
}

// Refuses a patched object whose kind or apiVersion is not that of `schema`.
absl::Status CheckKindIsKept(const Json& patched, const Schema& schema) {
  const absl::string_view kind = StringMember(patched, "kind");
  const absl::string_view api_version = StringMember(patched, "apiVersion");
  const bool keeps_kind = kind.empty() || kind == schema.name();
  const bool keeps_api_version = api_version.empty() || api_version == schema.api_version();
  if (keeps_kind && keeps_api_version) return absl::OkStatus();
  return BadRequestError(absl::StrCat("the kind and apiVersion must stay ", schema.name(), " and ",
                                      schema.api_version()));
}

bool LacksName(const Json& patched) {
  const Json* metadata = FindMember(patched, "metadata");
  if (metadata == nullptr) return true;
  // Metadata of the wrong type is refused later, with a better message.
  return metadata->is_object() && FindMember(*metadata, "name") == nullptr;
}

bool IsOfKind(const WriteRequest& request, const Message& message) {
  return message.GetDescriptor() == request.kind.prototype().GetDescriptor();
}

// Prunes `message`, and then deals with its unknown fields and those found before.
absl::Status PruneAndReport(const WriteRequest& request,
                            const std::vector<DuplicateKey>& duplicates,
                            std::vector<FieldProblem> unknown, Message& message) {
  std::vector<std::string> pruned;
  if (IsOfKind(request, message)) {
    const KindRules& rules = request.served.rules;
    const absl::Status status =
        request.Is<Write::Apply>() ? rules.PruneApplied(message) : rules.Prune(message, pruned);
    if (!status.ok()) return status;
  }
  if (pruned.size() > kMaxProblems) pruned.resize(kMaxProblems);
  for (std::string& path : pruned) unknown.push_back({.path = std::move(path)});
  const FieldValidation mode = request.write.field_validation;
  return CheckFieldValidation(duplicates, unknown, mode == FieldValidation::kStrict,
                              mode == FieldValidation::kWarn ? request.warnings : nullptr);
}

absl::Status NoStrategicPatchError() {
  return ApiError(
      absl::StatusCode::kInvalidArgument,
      "the body of the request was in an unknown format - accepted media types include: "
      "application/json-patch+json, application/merge-patch+json, "
      "application/apply-patch+yaml",
      {.reason = "UnsupportedMediaType", .http_code = 415});
}

// Reads `result`, which the write's `body` has led to, into `message`.
absl::Status ReadResult(const WriteRequest& request, const Json& result, const Document& body,
                        Message& message) {
  std::vector<FieldProblem> unknown;
  if (absl::Status status = FromJson(result, message, &unknown); !status.ok()) return status;
  Normalize(message);
  return PruneAndReport(request, body.duplicates, std::move(unknown), message);
}

}  // namespace

absl::StatusOr<Message*> DecodeAndPrune(const WriteRequest& request, absl::string_view bytes) {
  absl::StatusOr<Message*> object = request.DecodeBody(bytes);
  if (!object.ok() || !request.kind.custom() || request.keeps_content) return object;
  const absl::Status status = PruneAndReport(request, /*duplicates=*/{}, /*unknown=*/{}, **object);
  if (!status.ok()) return status;
  return object;
}

absl::Status PatchMessage(const WriteRequest& request, const Write::Patch& patch, Message& target) {
  if (request.kind.custom() && patch.type == Write::Patch::Type::kStrategicMerge) {
    return NoStrategicPatchError();
  }
  const absl::StatusOr<Document> body = ParsePatchBody(patch.json);
  if (!body.ok()) return body.status();
  const absl::StatusOr<Json> patched = PatchedJson(patch.type, target, body->value);
  if (!patched.ok()) return patched.status();
  const Schema& schema = IsOfKind(request, target) ? request.served.schema() : SchemaOf(target);
  if (absl::Status status = CheckKindIsKept(*patched, schema); !status.ok()) return status;
  if (LacksName(*patched)) return BadRequestError("a patch may not remove the name of the object");

  absl::Status read = ReadResult(request, *patched, *body, target);
  if (read.ok()) return read;
  FieldErrors errors;
  errors.Invalid(FieldPath("patch"), read.message());
  return InvalidError(request.kind, request.key.name, errors);
}

absl::StatusOr<Message*> ApplyConfiguration(const WriteRequest& request,
                                            const Write::Apply& apply) {
  if (request.write.field_manager.empty()) {
    FieldErrors errors;
    errors.Required(FieldPath("fieldManager"), "is required for apply patch");
    return InvalidError(request.kind, request.key.name, errors);
  }
  const absl::StatusOr<Document> body = ParsePatchBody(apply.json);
  if (!body.ok()) return body.status();
  const Message* live = request.current ? &request.ParseCurrent() : nullptr;
  const absl::StatusOr<Json> merged = ServerSideApply(
      request.served, live, body->value, request.AsManagedWrite(), {.force = apply.force});
  if (!merged.ok()) return merged.status();

  Message& object = request.NewMessage();
  if (absl::Status status = ReadResult(request, *merged, *body, object); !status.ok()) {
    return status;
  }
  return &object;
}

}  // namespace pinnace::api_server
