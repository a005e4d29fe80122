#include "libs/cel/escaping.h"

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>

namespace pinnace::cel {

bool IsReservedWord(absl::string_view word) {
  static constexpr absl::string_view kWords[] = {
      "as",       "break",   "const",  "continue", "else", "false", "for",
      "function", "if",      "import", "in",       "let",  "loop",  "namespace",
      "null",     "package", "return", "true",     "var",  "void",  "while"};
  return absl::c_linear_search(kWords, word);
}

std::optional<std::string> EscapeName(absl::string_view name) {
  if (name.empty() || absl::ascii_isdigit(name.front())) return std::nullopt;
  if (IsReservedWord(name)) return absl::StrCat("__", name, "__");
  if (absl::c_all_of(name, absl::ascii_isalnum)) return std::string(name);
  std::string escaped = absl::StrReplaceAll(
      name, {{"__", "__underscores__"}, {".", "__dot__"}, {"-", "__dash__"}, {"/", "__slash__"}});
  const auto fits_identifier = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
  if (!absl::c_all_of(escaped, fits_identifier)) return std::nullopt;
  return escaped;
}

std::string UnescapeName(absl::string_view escaped) {
  absl::string_view word = escaped;
  if (absl::ConsumePrefix(&word, "__") && absl::ConsumeSuffix(&word, "__") &&
      IsReservedWord(word)) {
    return std::string(word);
  }
  return absl::StrReplaceAll(
      escaped,
      {{"__underscores__", "__"}, {"__dot__", "."}, {"__dash__", "-"}, {"__slash__", "/"}});
}

}  // namespace pinnace::cel
