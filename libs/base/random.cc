#include "libs/base/random.h"

#include <cstdint>
#include <random>
#include <string>

#include <absl/strings/str_cat.h>

namespace pinnace {

Random Random::Unpredictable() {
  std::random_device device;
  return Random(uint64_t{device()} << 32 | device());
}

// A double has 53 bits of precision, so the top 53 bits of a draw make the fraction.
double Random::Fraction() { return static_cast<double>(Next() >> 11) * 0x1.0p-53; }

std::string Random::Uuid() {
  const uint64_t high = Next();
  const uint64_t low = Next();
  const uint64_t with_version = 0x4000 | (high & 0xfff);
  const uint64_t with_variant = 0x8000 | low >> 50;
  return absl::StrCat(absl::Hex(high >> 32, absl::kZeroPad8), "-",
                      absl::Hex(high >> 16 & 0xffff, absl::kZeroPad4), "-", absl::Hex(with_version),
                      "-", absl::Hex(with_variant), "-",
                      absl::Hex(low & 0xffff'ffff'ffff, absl::kZeroPad12));
}

}  // namespace pinnace
