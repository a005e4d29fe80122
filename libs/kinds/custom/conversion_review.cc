#include "libs/kinds/custom/conversion_review.h"

#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "libs/codec/object_json.h"
#include "libs/kinds/common/metadata_validation.h"
#include "libs/object/encode.h"
#include "pinnace/v1/custom_object.pb.h"

namespace pinnace {
namespace {

constexpr char kReviewKind[] = "ConversionReview";

std::string ReviewApiVersion(const KindVersion& wanted) {
  return GroupVersion("apiextensions.k8s.io", wanted.custom->webhook->review_version);
}

absl::Status ExpectText(absl::string_view field, absl::string_view found,
                        absl::string_view expected) {
  if (found == expected) return absl::OkStatus();
  return absl::InternalError(
      absl::StrCat("expected ", field, " \"", expected, "\", received ", QuotedExcerpt(found)));
}

// Checks that `converted` is still the object `original`, in the version that was asked for.
absl::Status CheckSameObject(const KindVersion& wanted, const Object& original,
                             const v1::CustomObject& converted) {
  const v1::ObjectMeta& metadata = converted.metadata();
  absl::Status status = ExpectText("apiVersion", converted.api_version(), wanted.ApiVersion());
  status.Update(ExpectText("kind", converted.kind(), wanted.kind.name));
  status.Update(ExpectText("metadata.name", metadata.name(), original.name()));
  status.Update(ExpectText("metadata.namespace", metadata.namespace_(), original.ns()));
  status.Update(ExpectText("metadata.uid", metadata.uid(), original.uid()));
  return status;
}

// Gives `converted` the metadata of `original`, but for its own labels and annotations.
absl::Status RestoreMetadata(const Object& original, v1::CustomObject& converted) {
  auto metadata = Object::Parsed<v1::ObjectMeta>(original.metadata_bytes());
  *metadata.mutable_labels() = converted.metadata().labels();
  *metadata.mutable_annotations() = converted.metadata().annotations();
  *converted.mutable_metadata() = std::move(metadata);

  FieldErrors errors;
  ValidateLabels(converted.metadata().labels(), FieldPath("metadata.labels"), errors);
  ValidateAnnotations(converted.metadata().annotations(), FieldPath("metadata.annotations"),
                      errors);
  if (errors.empty()) return absl::OkStatus();
  const FieldError& first = errors.list().front();
  return absl::InternalError(absl::StrCat(first.field, ": ", first.message));
}

absl::StatusOr<ObjectPtr> ReadConvertedObject(const KindVersion& wanted, const Object& original,
                                              const Json& json) {
  v1::CustomObject converted;
  if (absl::Status status = FromJson(json, converted); !status.ok()) return status;
  if (absl::Status status = CheckSameObject(wanted, original, converted); !status.ok()) {
    return status;
  }
  if (absl::Status status = RestoreMetadata(original, converted); !status.ok()) return status;
  std::vector<std::string> unknown;
  if (absl::Status status = wanted.rules.Prune(converted, unknown); !status.ok()) return status;
  return Object::FromBytes(wanted.kind, Encode(converted));
}

// Returns the member `response` of a review that answers `request` and reports success.
absl::StatusOr<const Json*> SuccessfulResponseIn(const Json& review,
                                                 const ConversionReview& request) {
  const Json* response = FindMember(review, "response");
  if (response == nullptr) return absl::InternalError("no response provided");
  // Kubernetes checks none of this in the beta version of the review.
  if (request.wanted.custom->webhook->review_version == "v1") {
    absl::Status status = ExpectText("kind", StringMember(review, "kind"), kReviewKind);
    status.Update(ExpectText("apiVersion", StringMember(review, "apiVersion"),
                             ReviewApiVersion(request.wanted)));
    status.Update(ExpectText("response.uid", StringMember(*response, "uid"), request.uid));
    if (!status.ok()) return status;
  }
  const Json* result = FindMember(*response, "result");
  if (result != nullptr && StringMember(*result, "status") == "Success") return response;

  constexpr size_t kMaxMessageBytes = 2048;
  const absl::string_view message = result != nullptr ? StringMember(*result, "message") : "";
  if (!message.empty()) return absl::InternalError(Truncate(message, kMaxMessageBytes));
  return absl::InternalError(R"(response.result.status is not "Success")");
}

}  // namespace

std::string ConversionReview::RequestBody() const {
  std::string body =
      absl::StrCat(R"({"kind":")", kReviewKind, R"(","apiVersion":")", ReviewApiVersion(wanted),
                   R"(","request":{"uid":")", uid, R"(","desiredAPIVersion":")",
                   wanted.ApiVersion(), R"(","objects":[)");
  for (size_t i = 0; i < objects.size(); ++i) {
    if (i > 0) body += ',';
    AppendJson(*objects[i], body);
  }
  return body + "]}}";
}

absl::StatusOr<std::vector<ObjectPtr>> ConversionReview::ReadResponse(
    absl::string_view body) const {
  const absl::StatusOr<Json> review = ParseJson(body);
  if (!review.ok()) {
    return absl::InternalError(
        absl::StrCat("the response is not JSON: ", review.status().message()));
  }
  const absl::StatusOr<const Json*> response = SuccessfulResponseIn(*review, *this);
  if (!response.ok()) return response.status();

  const Json* items = FindMember(**response, "convertedObjects");
  const size_t count = items != nullptr && items->is_array() ? items->get_array().size() : 0;
  if (count != objects.size()) {
    return absl::InternalError(
        absl::StrCat("returned ", count, " objects, expected ", objects.size()));
  }
  std::vector<ObjectPtr> converted;
  for (size_t i = 0; i < count; ++i) {
    absl::StatusOr<ObjectPtr> object = ReadConvertedObject(wanted, *objects[i], items->at(i));
    if (!object.ok()) {
      return absl::InternalError(
          absl::StrCat("returned an invalid object at index ", i, ": ", object.status().message()));
    }
    converted.push_back(*std::move(object));
  }
  return converted;
}

}  // namespace pinnace
