#include "libs/object/int_or_percent.h"

#include <algorithm>
#include <limits>

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

namespace pinnace {

std::optional<int64_t> PercentIn(const v1::IntOrString& amount) {
  if (amount.type() == kIntOrStringNumber) return std::nullopt;
  absl::string_view digits = amount.str_val();
  if (!absl::ConsumeSuffix(&digits, "%")) return std::nullopt;
  if (digits.empty() || !absl::c_all_of(digits, absl::ascii_isdigit)) return std::nullopt;
  int32_t percent = 0;
  const bool fits = absl::SimpleAtoi(digits, &percent);
  return fits ? percent : std::numeric_limits<int32_t>::max();
}

int CountOutOf(const v1::IntOrString& amount, int total, Rounding rounding) {
  const std::optional<int64_t> percent = PercentIn(amount);
  if (!percent) return amount.int_val();
  const int64_t hundredths = *percent * total;
  const int64_t count = rounding == Rounding::kUp ? (hundredths + 99) / 100 : hundredths / 100;
  return static_cast<int>(std::min<int64_t>(count, std::numeric_limits<int32_t>::max()));
}

std::string ToString(const v1::IntOrString& amount) {
  return amount.type() == kIntOrStringNumber ? absl::StrCat(amount.int_val()) : amount.str_val();
}

}  // namespace pinnace
