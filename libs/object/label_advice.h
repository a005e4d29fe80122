#pragma once

#include <optional>

#include <absl/strings/string_view.h>
#include <absl/types/span.h>

namespace pinnace {

// Returns the key among `known` that `key` most likely stands for: one that `key` misspells, or
// else the same name under another domain, as "zone" is for "topology.kubernetes.io/zone".
std::optional<absl::string_view> NearestLabelKey(absl::string_view key,
                                                 absl::Span<const absl::string_view> known);

}  // namespace pinnace
