#include "services/api-server/rest/body.h"

#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "libs/base/text.h"
#include "libs/codec/field_validation.h"
#include "libs/codec/object_json.h"
#include "libs/object/encode.h"
#include "libs/object/errors.h"
#include "libs/schema/message_schema.h"
#include "libs/text/yaml.h"
#include "pinnace/v1/envelope.pb.h"
#include "services/api-server/rest/format.h"
#include "services/api-server/rest/options.h"

namespace pinnace::api_server::rest {
namespace {

constexpr absl::string_view kProtobufMediaType = "application/vnd.kubernetes.protobuf";
constexpr absl::string_view kProtobufMagic("k8s\0", 4);

// How much of a wrong apiVersion an error quotes.
constexpr size_t kMaxQuotedApiVersionBytes = 100;

struct PatchMediaType {
  absl::string_view media_type;
  Write::Patch::Type patch_type;
};

constexpr PatchMediaType kPatchMediaTypes[] = {
    {"application/json-patch+json", Write::Patch::Type::kJson},
    {"application/merge-patch+json", Write::Patch::Type::kMerge},
    {"application/strategic-merge-patch+json", Write::Patch::Type::kStrategicMerge},
};

absl::Status UnsupportedMediaError(absl::string_view accepted) {
  return ApiError(absl::StatusCode::kInvalidArgument,
                  absl::StrCat("the body of the request was in an unknown format - accepted media "
                               "types include: ",
                               accepted),
                  {"UnsupportedMediaType", 415});
}

// Checks that the apiVersion and kind that a body states, if it states them, are those of `schema`.
absl::Status CheckTypeMeta(absl::string_view api_version, absl::string_view kind,
                           const Schema& schema) {
  if (!kind.empty() && kind != schema.name()) {
    return BadRequestError(absl::StrCat("its kind is ", QuotedExcerpt(kind)));
  }
  if (api_version.empty() || api_version == schema.api_version()) return absl::OkStatus();
  // DeleteOptions belong to every group, and older clients still send the beta Eviction.
  if (schema.name() == "DeleteOptions") return absl::OkStatus();
  if (schema.name() == "Eviction" && api_version == "policy/v1beta1") return absl::OkStatus();
  return BadRequestError(absl::StrCat(
      "the API version in the data (", Truncate(api_version, kMaxQuotedApiVersionBytes),
      ") does not match the expected API version (", schema.api_version(), ")"));
}

// Refuses repeated and unknown fields, warns of them or ignores them, as `validation` says.
absl::Status ValidateFields(const std::vector<DuplicateKey>& duplicates,
                            const std::vector<FieldProblem>& unknown, FieldValidation validation,
                            std::vector<std::string>& warnings) {
  const bool strict = validation == FieldValidation::kStrict;
  return CheckFieldValidation(duplicates, unknown, strict,
                              validation == FieldValidation::kWarn ? &warnings : nullptr);
}

absl::Status DecodeDocument(absl::StatusOr<Document> document, FieldValidation validation,
                            Message& message, std::vector<std::string>& warnings) {
  if (!document.ok()) return document.status();
  Json& json = document->value;
  if (json.is_null()) json.emplace_object();
  for (const absl::string_view name : {"apiVersion", "kind"}) {
    const Json* member = FindMember(json, name);
    if (member != nullptr && !member->is_string() && !member->is_null()) {
      return BadRequestError(absl::StrCat(name, " must be a string"));
    }
  }
  absl::Status status = CheckTypeMeta(StringMember(json, "apiVersion"), StringMember(json, "kind"),
                                      SchemaOf(message));
  if (!status.ok()) return status;
  std::vector<FieldProblem> unknown;
  status = FromJson(json, message, &unknown);
  if (!status.ok()) return status;
  return ValidateFields(document->duplicates, unknown, validation, warnings);
}

// Decodes Kubernetes protobuf: four magic bytes, and then an envelope around the message.
absl::Status DecodeEnvelope(absl::string_view body, Message& message) {
  if (!absl::ConsumePrefix(&body, kProtobufMagic)) {
    return BadRequestError("Kubernetes protobuf begins with \"k8s\" and a zero byte");
  }
  v1::Unknown envelope;
  if (absl::Status status = Decode(body, envelope); !status.ok()) return status;
  const v1::TypeMeta& type = envelope.type_meta();
  const absl::Status status = CheckTypeMeta(type.api_version(), type.kind(), SchemaOf(message));
  if (!status.ok()) return status;
  return DecodeNormalized(envelope.raw(), message);
}

}  // namespace

absl::Status DecodeBody(const HttpRequest& request, FieldValidation validation, Message& message,
                        std::vector<std::string>& warnings) {
  const std::string type = MediaTypeOf(request);
  absl::Status status;
  if (type.empty() || type == "application/json") {
    status = DecodeDocument(ParseJsonBody(request.body), validation, message, warnings);
  } else if (type == "application/yaml") {
    status = DecodeDocument(ParseFirstYaml(request.body), validation, message, warnings);
  } else if (type == kProtobufMediaType) {
    status = DecodeEnvelope(request.body, message);
  } else {
    return UnsupportedMediaError(
        absl::StrCat("application/json, application/yaml, ", kProtobufMediaType));
  }
  if (status.ok()) return status;
  const Schema& schema = SchemaOf(message);
  // FromJson() begins its errors with these words too, and they should appear only once.
  const std::string lead = absl::StrCat("cannot be handled as a ", schema.name(), ": ");
  return BadRequestError(absl::StrCat(schema.name(), " in version \"v1\" ", lead,
                                      absl::StripPrefix(status.message(), lead)));
}

absl::StatusOr<Write::Action> DecodePatch(const HttpRequest& request, Subresource subresource,
                                          FieldValidation validation,
                                          std::vector<std::string>& warnings) {
  const std::string media_type = MediaTypeOf(request);
  std::string accepted;
  for (const auto& [name, type] : kPatchMediaTypes) {
    if (media_type == name) return Write::Action(Write::Patch{type, request.body, subresource});
    absl::StrAppend(&accepted, name, ", ");
  }
  if (media_type != kApplyMediaType) {
    return UnsupportedMediaError(absl::StrCat(accepted, kApplyMediaType));
  }

  const absl::StatusOr<Document> document = ParseFirstYaml(request.body);
  if (!document.ok()) {
    return BadRequestError(absl::StrCat("error decoding YAML: ", document.status().message()));
  }
  const absl::Status status =
      ValidateFields(document->duplicates, /*unknown=*/{}, validation, warnings);
  if (!status.ok()) return status;
  const bool force = IsFlagOn(request.query, "force");
  return Write::Action(Write::Apply{WriteJson(document->value), force, subresource});
}

}  // namespace pinnace::api_server::rest
