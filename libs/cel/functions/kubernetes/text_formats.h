#pragma once

#include <absl/strings/string_view.h>

// The formats of OpenAPI that CEL can validate too, as Kubernetes checks them.
namespace pinnace::cel {

bool IsUuidText(absl::string_view text);      // The dashes are optional.
bool IsBase64Text(absl::string_view text);    // Padded, and not empty.
bool IsDateText(absl::string_view text);      // "2024-02-29"
bool IsDateTimeText(absl::string_view text);  // "2024-02-29T12:00:00Z"

}  // namespace pinnace::cel
