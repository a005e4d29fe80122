#include "libs/catalog/custom_kind.h"

#include <algorithm>
#include <cstdint>
#include <tuple>

#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>

namespace pinnace {
namespace {

// The parts of a version such as "v2beta1". A greater one is preferred.
struct VersionRank {
  enum class Maturity { kAlpha, kBeta, kStable };

  Maturity maturity = Maturity::kStable;
  int64_t major = 0;
  int64_t minor = 0;

  friend auto operator<=>(const VersionRank&, const VersionRank&) = default;
};

bool ConsumeNumber(absl::string_view& text, int64_t& number) {
  const absl::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return absl::SimpleAtoi(digits, &number);
}

std::optional<VersionRank> RankOfVersion(absl::string_view version) {
  VersionRank rank;
  if (!absl::ConsumePrefix(&version, "v") || !ConsumeNumber(version, rank.major)) {
    return std::nullopt;
  }
  if (version.empty()) return rank;
  if (absl::ConsumePrefix(&version, "alpha")) {
    rank.maturity = VersionRank::Maturity::kAlpha;
  } else if (absl::ConsumePrefix(&version, "beta")) {
    rank.maturity = VersionRank::Maturity::kBeta;
  } else {
    return std::nullopt;
  }
  if (!ConsumeNumber(version, rank.minor) || !version.empty()) return std::nullopt;
  return rank;
}

}  // namespace

const KindVersion* CustomKind::FindVersion(absl::string_view version) const {
  for (const KindVersion& candidate : versions) {
    if (candidate.version == version) return &candidate;
  }
  return nullptr;
}

const KindVersion* CustomKind::FindVersionOf(const Object& object) const {
  const std::string api_version = object.ApiVersion();
  return FindVersion(absl::string_view(api_version).substr(api_version.find('/') + 1));
}

const KindVersion& CustomKind::preferred_version() const {
  const auto served = std::ranges::find_if(versions, &KindVersion::served);
  return served != versions.end() ? *served : *storage_version;
}

bool VersionPrecedes(absl::string_view a, absl::string_view b) {
  // An absent rank is less than any other.
  const std::optional<VersionRank> rank_a = RankOfVersion(a);
  const std::optional<VersionRank> rank_b = RankOfVersion(b);
  return rank_a != rank_b ? rank_a > rank_b : a < b;
}

}  // namespace pinnace
