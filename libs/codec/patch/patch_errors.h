#pragma once

#include <string>

#include <absl/status/status.h>
#include <absl/strings/string_view.h>

#include "libs/text/json.h"

// The refusals that the kinds of patch have in common.
namespace pinnace {

// Returns a 422, for a patch that is well formed but cannot be carried out.
absl::Status UnprocessablePatchError(absl::string_view message);

// Returns a 500, which is Kubernetes' answer to some mistakes in a patch. A retry does not help and
// nothing was written, so its canonical code is InvalidArgument.
absl::Status MistakenPatchError(absl::string_view message);

// Returns the start of a text or a value that a user sent, short enough for a message.
std::string Excerpt(absl::string_view text);
std::string JsonExcerpt(const Json& value);

}  // namespace pinnace
