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

double Random::Fraction() { return static_cast<double>(Next() >> 11) * 0x1.0p-53; }

std::string Random::Uuid() {
  const uint64_t high = Next();
  const uint64_t low = Next();
  return absl::StrCat(absl::Hex(high >> 32, absl::kZeroPad8), "-",
                      absl::Hex(high >> 16 & 0xffff, absl::kZeroPad4), "-",
                      absl::Hex(0x4000 | (high & 0xfff)), "-", absl::Hex(0x8000 | low >> 50), "-",
                      absl::Hex(low & 0xffff'ffff'ffff, absl::kZeroPad12));
}

}  // namespace pinnace
