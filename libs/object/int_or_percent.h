#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "pinnace/v1/meta.pb.h"

// Numbers of pods that may also be given as a percentage: 3, or "25%".
namespace pinnace {

// The values of IntOrString.type.
inline constexpr int64_t kIntOrStringNumber = 0;
inline constexpr int64_t kIntOrStringText = 1;

// Returns 25 for "25%", and nothing for a plain number or for any other text.
std::optional<int64_t> PercentIn(const v1::IntOrString& amount);

enum class Rounding { kDown, kUp };

// Returns `amount` if it is a number, and otherwise that percentage of `total`. The result is
// capped at the largest int32_t.
int CountOutOf(const v1::IntOrString& amount, int total, Rounding rounding);

// Whether `amount` is 0 or "0%". Text that is not a percentage counts as zero too.
inline bool IsZero(const v1::IntOrString& amount) {
  return PercentIn(amount).value_or(amount.int_val()) == 0;
}

std::string ToString(const v1::IntOrString& amount);

}  // namespace pinnace
