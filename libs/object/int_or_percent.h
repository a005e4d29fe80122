#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "pinnace/v1/meta.pb.h"

// Numbers of pods that may also be given as a share: 3, or "25%".
namespace pinnace {

// 25 for "25%". Nothing for a plain number, or for other text.
std::optional<int64_t> PercentIn(const v1::IntOrString& amount);

enum class Rounding { kDown, kUp };

// The number, or that share of `total`. It stops at the largest int32_t.
int CountOutOf(const v1::IntOrString& amount, int total, Rounding rounding);

// 0 or "0%". Text that is no percentage counts too.
inline bool IsZero(const v1::IntOrString& amount) {
  return PercentIn(amount).value_or(amount.int_val()) == 0;
}

std::string ToString(const v1::IntOrString& amount);

}  // namespace pinnace
