#include "libs/codec/patch/patch_errors.h"

#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "libs/object/errors.h"

namespace pinnace {

absl::Status UnprocessablePatchError(absl::string_view message) {
  return ApiError(absl::StatusCode::kInvalidArgument, message,
                  {.reason = "Invalid", .http_code = 422});
}

absl::Status MistakenPatchError(absl::string_view message) {
  return ApiError(absl::StatusCode::kInvalidArgument, message, {.http_code = 500});
}

std::string Excerpt(absl::string_view text) {
  constexpr size_t kMaxBytes = 512;
  return absl::StrCat(Truncate(text, kMaxBytes), text.size() > kMaxBytes ? "..." : "");
}

std::string JsonExcerpt(const Json& value) { return Excerpt(WriteJson(value)); }

}  // namespace pinnace
