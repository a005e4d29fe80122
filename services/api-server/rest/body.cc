#include "services/api-server/rest/body.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <absl/strings/match.h>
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

constexpr absl::string_view kJsonMediaType = "application/json";
constexpr absl::string_view kYamlMediaType = "application/yaml";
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

absl::Status WrongApiVersionError(absl::string_view found, absl::string_view expected) {
  return BadRequestError(
      absl::StrCat("the API version in the data (", Truncate(found, kMaxQuotedApiVersionBytes),
                   ") does not match the expected API version (", expected, ")"));
}

// Returns the 400 for a body that is not a well-formed `kind`.
absl::Status UndecodableError(absl::string_view kind, absl::string_view api_version,
                              const absl::Status& cause) {
  const size_t slash = api_version.find('/');
  const absl::string_view version =
      slash == absl::string_view::npos ? api_version : api_version.substr(slash + 1);
  // FromJson() begins its errors with these words too, and they should appear only once.
  const std::string lead = absl::StrCat("cannot be handled as a ", kind, ": ");
  return BadRequestError(absl::StrCat(kind, " in version \"", version, "\" ", lead,
                                      absl::StripPrefix(cause.message(), lead)));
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
  return WrongApiVersionError(api_version, schema.api_version());
}

// Refuses repeated and unknown fields, warns of them or ignores them, as `validation` says.
absl::Status ValidateFields(const std::vector<DuplicateKey>& duplicates,
                            const std::vector<FieldProblem>& unknown, FieldValidation validation,
                            std::vector<std::string>& warnings) {
  const bool strict = validation == FieldValidation::kStrict;
  return CheckFieldValidation(duplicates, unknown, strict,
                              validation == FieldValidation::kWarn ? &warnings : nullptr);
}

bool IsTextMediaType(absl::string_view type) {
  return type.empty() || type == kJsonMediaType || type == kYamlMediaType;
}

// Parses a body of JSON or YAML, whose apiVersion and kind must be strings if it has them.
absl::StatusOr<Document> ParseTextBody(absl::string_view type, absl::string_view body) {
  absl::StatusOr<Document> document =
      type == kYamlMediaType ? ParseFirstYaml(body) : ParseJsonBody(body);
  if (!document.ok()) return document;
  if (document->value.is_null()) document->value.emplace_object();
  for (const absl::string_view name : {"apiVersion", "kind"}) {
    const Json* member = FindMember(document->value, name);
    if (member != nullptr && !member->is_string() && !member->is_null()) {
      return BadRequestError(absl::StrCat(name, " must be a string"));
    }
  }
  return document;
}

absl::Status ReadFields(const Document& document, FieldValidation validation, Message& message,
                        std::vector<std::string>& warnings) {
  std::vector<FieldProblem> unknown;
  if (absl::Status status = FromJson(document.value, message, &unknown); !status.ok()) {
    return status;
  }
  return ValidateFields(document.duplicates, unknown, validation, warnings);
}

absl::Status DecodeDocument(const absl::StatusOr<Document>& document, FieldValidation validation,
                            Message& message, std::vector<std::string>& warnings) {
  if (!document.ok()) return document.status();
  const Json& json = document->value;
  absl::Status status = CheckTypeMeta(StringMember(json, "apiVersion"), StringMember(json, "kind"),
                                      SchemaOf(message));
  if (!status.ok()) return status;
  return ReadFields(*document, validation, message, warnings);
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

absl::Status UnrecognizedObjectError(const Kind& kind, absl::string_view reason) {
  return BadRequestError(absl::StrCat("the object provided is unrecognized (must be of type ",
                                      kind.name, "): ", reason));
}

// Whether `value` has a number such as 2.0, which YAML reads as an integer and JSON does not.
bool HasWholeDouble(const Json& value) {
  if (value.is_double()) return std::trunc(value.get_double()) == value.get_double();
  if (value.is_array()) return std::ranges::any_of(value.get_array(), HasWholeDouble);
  if (!value.is_object()) return false;
  return std::ranges::any_of(value.get_object(),
                             [](const auto& member) { return HasWholeDouble(member.value()); });
}

// Returns the YAML of an apply as JSON.
absl::StatusOr<std::string> JsonOfApply(const std::string& body, FieldValidation validation,
                                        std::vector<std::string>& warnings) {
  // Most clients send JSON, which can mostly be passed on as it is. That spares a large
  // CustomResourceDefinition the much slower parser of YAML.
  if (const absl::StatusOr<Document> json = ParseJsonBody(body); json.ok()) {
    if (json->duplicates.empty() && !HasWholeDouble(json->value)) return body;
  }
  const absl::StatusOr<Document> document = ParseFirstYaml(body);
  if (!document.ok()) {
    return BadRequestError(absl::StrCat("error decoding YAML: ", document.status().message()));
  }
  const absl::Status status =
      ValidateFields(document->duplicates, /*unknown=*/{}, validation, warnings);
  if (!status.ok()) return status;
  return WriteJson(document->value);
}

}  // namespace

absl::Status DecodeBody(const HttpRequest& request, FieldValidation validation, Message& message,
                        std::vector<std::string>& warnings) {
  const std::string type = MediaTypeOf(request);
  absl::Status status;
  if (IsTextMediaType(type)) {
    status = DecodeDocument(ParseTextBody(type, request.body), validation, message, warnings);
  } else if (type == kProtobufMediaType) {
    status = DecodeEnvelope(request.body, message);
  } else {
    return UnsupportedMediaError(
        absl::StrCat(kJsonMediaType, ", ", kYamlMediaType, ", ", kProtobufMediaType));
  }
  if (status.ok()) return status;
  const Schema& schema = SchemaOf(message);
  return UndecodableError(schema.name(), schema.api_version(), status);
}

absl::Status DecodeCustomBody(const HttpRequest& request, const KindVersion& served,
                              FieldValidation validation, v1::CustomObject& object,
                              std::vector<std::string>& warnings) {
  const std::string type = MediaTypeOf(request);
  if (!IsTextMediaType(type)) {
    return UnsupportedMediaError(absl::StrCat(kJsonMediaType, ", ", kYamlMediaType));
  }
  const absl::StatusOr<Document> document = ParseTextBody(type, request.body);
  if (!document.ok()) return UnrecognizedObjectError(served.kind, document.status().message());
  // A kind that is stated but wrong is for the registry to refuse, as an invalid field.
  if (StringMember(document->value, "kind").empty()) {
    return UnrecognizedObjectError(
        served.kind, absl::StrCat("Object 'Kind' is missing in ", QuotedExcerpt(request.body)));
  }
  const std::string expected = served.ApiVersion();
  const absl::string_view stated = StringMember(document->value, "apiVersion");
  if (stated != expected) return WrongApiVersionError(stated, expected);

  absl::Status status = ReadFields(*document, validation, object, warnings);
  if (status.ok()) return status;
  return UndecodableError(served.kind.name, expected, status);
}

absl::Status WordAsDecodingError(const KindVersion& served, const absl::Status& error) {
  const bool is_from_pruning = absl::StartsWith(error.message(), "strict decoding error") ||
                               absl::StartsWith(error.message(), "cannot be handled as a");
  return is_from_pruning ? UndecodableError(served.kind.name, served.ApiVersion(), error) : error;
}

absl::StatusOr<Write::Action> DecodePatch(const HttpRequest& request, const Route& route,
                                          FieldValidation validation,
                                          std::vector<std::string>& warnings) {
  const std::string media_type = MediaTypeOf(request);
  std::string accepted;
  for (const auto& [name, type] : kPatchMediaTypes) {
    if (type == Write::Patch::Type::kStrategicMerge && route.kind->custom()) continue;
    if (media_type == name) {
      return Write::Action(Write::Patch{type, request.body, route.subresource});
    }
    absl::StrAppend(&accepted, name, ", ");
  }
  if (media_type != kApplyMediaType) {
    return UnsupportedMediaError(absl::StrCat(accepted, kApplyMediaType));
  }

  absl::StatusOr<std::string> json = JsonOfApply(request.body, validation, warnings);
  if (!json.ok()) return json.status();
  const bool force = IsFlagOn(request.query, "force");
  return Write::Action(Write::Apply{*std::move(json), force, route.subresource});
}

}  // namespace pinnace::api_server::rest
