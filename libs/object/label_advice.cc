#include "libs/object/label_advice.h"

#include <absl/strings/match.h>

#include "libs/base/text.h"

namespace pinnace {

std::optional<absl::string_view> NearestLabelKey(absl::string_view key,
                                                 absl::Span<const absl::string_view> known) {
  if (const auto misspelt = ClosestMatch(key, known)) return misspelt;
  const auto without_domain = [](absl::string_view text) {
    return text.substr(text.find('/') + 1);
  };
  for (const absl::string_view candidate : known) {
    if (absl::EqualsIgnoreCase(without_domain(candidate), without_domain(key))) return candidate;
  }
  return std::nullopt;
}

}  // namespace pinnace
