#include "libs/text/yaml_marks.h"

#include <array>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>

#include "libs/text/unicode.h"

namespace pinnace {

std::optional<std::string> MarkYaml(absl::string_view text) {
  using Replacement = std::pair<absl::string_view, absl::string_view>;
  static constexpr std::array<Replacement, 4> kMarked = {{{R"(\')", R"(\U0010FfFf')"},
                                                          {":,", ":\U0010FFFF,"},
                                                          {":]", ":\U0010FFFF]"},
                                                          {":}", ":\U0010FFFF}"}}};
  const auto occurs = [text](absl::string_view part) { return absl::StrContains(text, part); };
  if (absl::c_none_of(kMarked, [&](const auto& place) { return occurs(place.first); })) {
    return std::nullopt;
  }
  const bool has_mark = occurs("\U0010FFFF") || occurs("U0010F") || occurs("U0010f");
  if (has_mark || ValidUtf8Prefix(text) != text.size()) return std::nullopt;
  return absl::StrReplaceAll(text, kMarked);
}

std::string UnmarkScalar(absl::string_view scalar) {
  // Outside double quotes a backslash escapes nothing, so the mark that follows one is still text.
  return absl::StrReplaceAll(scalar, {{"\U0010FFFF", ""}, {"U0010FfFf", ""}});
}

}  // namespace pinnace
