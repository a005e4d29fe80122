#include "services/api-server/admission/numeric_annotation.h"

#include <cstdint>

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "libs/object/errors.h"
#include "pinnace/v1/meta.pb.h"

namespace pinnace::api_server {

std::optional<absl::string_view> AnnotationOf(const Message& object, const char* key) {
  const StringMap& annotations = MetadataOf(object).annotations();
  const auto found = annotations.find(key);
  if (found == annotations.end()) return std::nullopt;
  return found->second;
}

absl::Status CheckNumericAnnotation(const WriteRequest& request, const Message& object,
                                    const char* key) {
  const std::optional<absl::string_view> text = AnnotationOf(object, key);
  int64_t number = 0;
  if (!text || absl::SimpleAtoi(*text, &number)) return absl::OkStatus();
  const bool is_unchanged = request.current && request.current->Annotation(key) == text;
  if (is_unchanged) return absl::OkStatus();
  if (request.Is<Write::Patch>()) {
    FieldErrors errors;
    errors.Invalid(FieldPath("metadata.annotations").Key(key), *text, "must be a whole number");
    return InvalidError(request.kind, request.key.name, errors);
  }
  return BadRequestError(absl::StrCat("metadata.annotations[", key,
                                      "]: must be a whole number, not ", QuotedExcerpt(*text)));
}

}  // namespace pinnace::api_server
