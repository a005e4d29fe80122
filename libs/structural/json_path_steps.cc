#include "libs/structural/json_path_steps.h"

#include <cstddef>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "libs/base/text.h"

namespace pinnace {
namespace {

using StepType = JsonPathStep::Type;

constexpr absl::string_view kEndsOfName = " \t\r\n.,[]$@{}";
constexpr absl::string_view kOperatorCharacters = "!<>=";

absl::Status PathSyntaxError(absl::string_view problem, absl::string_view text) {
  return absl::InvalidArgumentError(absl::StrCat(problem, " ", QuotedExcerpt(text)));
}

// Each Take function removes one step from the start of `rest`, and returns it.

JsonPathStep TakeField(absl::string_view& rest) {
  std::string name;
  size_t length = 0;
  for (; length < rest.size() && !absl::StrContains(kEndsOfName, rest[length]); ++length) {
    if (rest[length] == '\\' && length + 1 < rest.size()) ++length;
    if (rest[length] != '\\') name += rest[length];
  }
  const bool is_wildcard = rest.substr(0, length) == "*";
  rest.remove_prefix(length);
  return {.type = is_wildcard ? StepType::kWildcard : StepType::kField, .text = std::move(name)};
}

// Returns the position of the quote that closes the one at `open`, or npos if none does.
size_t FindClosingQuote(absl::string_view text, size_t open) {
  for (size_t i = open + 1; i < text.size(); ++i) {
    if (text[i] == text[open]) return i;
    if (text[i] == '\\') ++i;
  }
  return absl::string_view::npos;
}

absl::StatusOr<JsonPathStep> TakeQuoted(absl::string_view& rest) {
  const size_t close = FindClosingQuote(rest, 0);
  if (close == absl::string_view::npos) return PathSyntaxError("unterminated quoted string", rest);
  std::string text;
  if (!absl::CUnescape(rest.substr(1, close - 1), &text)) {
    return PathSyntaxError("invalid escape in", rest);
  }
  rest.remove_prefix(close + 1);
  return JsonPathStep{.type = StepType::kLiteral, .literal = Json(text)};
}

absl::StatusOr<JsonPathStep> TakeNumberOrBoolean(absl::string_view& rest) {
  const bool is_word = absl::ascii_isalpha(rest.front());
  const size_t length =
      is_word ? rest.find_first_of(kEndsOfName) : rest.find_first_not_of("0123456789.", 1);
  const absl::string_view word = rest.substr(0, length);
  rest.remove_prefix(word.size());
  JsonPathStep step = {.type = StepType::kLiteral};
  int64_t integer = 0;
  double real = 0;
  if (word == "true" || word == "false") {
    step.literal = word == "true";
  } else if (absl::SimpleAtoi(word, &integer)) {
    step.literal = integer;
  } else if (!is_word && absl::SimpleAtod(word, &real)) {
    step.literal = real;
  } else {
    return PathSyntaxError("unrecognized", word);
  }
  return step;
}

// `rest` begins after "[?(".
absl::StatusOr<JsonPathStep> TakeFilter(absl::string_view& rest) {
  size_t close = rest.find_first_of(")'\"");
  while (close != absl::string_view::npos && rest[close] != ')') {
    close = FindClosingQuote(rest, close);
    if (close != absl::string_view::npos) close = rest.find_first_of(")'\"", close + 1);
  }
  if (close == absl::string_view::npos || rest.substr(close, 2) != ")]") {
    return PathSyntaxError("unterminated filter", rest);
  }
  const absl::string_view condition = rest.substr(0, close);
  rest.remove_prefix(close + 2);

  JsonPathStep filter = {.type = StepType::kFilter};
  std::vector<absl::string_view> sides = {condition};
  const size_t operator_start = condition.find_first_of(kOperatorCharacters);
  const size_t operator_end = condition.find_first_not_of(kOperatorCharacters, operator_start);
  if (operator_end != absl::string_view::npos) {
    filter.text = std::string(condition.substr(operator_start, operator_end - operator_start));
    sides = {condition.substr(0, operator_start), condition.substr(operator_end)};
  }
  for (const absl::string_view side : sides) {
    absl::StatusOr<JsonPathStep::Steps> steps = ParseJsonPathSteps(side);
    if (!steps.ok()) return steps.status();
    filter.operands.push_back(*std::move(steps));
  }
  return filter;
}

absl::StatusOr<JsonPathStep> ParseIndexOrSlice(absl::string_view text) {
  const std::vector<absl::string_view> parts = absl::StrSplit(text == "*" ? ":" : text, ':');
  if (parts.size() > 3) return PathSyntaxError("invalid array index", text);
  std::optional<int64_t> numbers[3];
  for (size_t i = 0; i < parts.size(); ++i) {
    if (parts[i].empty()) continue;
    int32_t number = 0;
    if (!absl::SimpleAtoi(parts[i], &number)) return PathSyntaxError("invalid array index", text);
    numbers[i] = number;
  }
  return JsonPathStep{.type = parts.size() == 1 ? StepType::kIndex : StepType::kSlice,
                      .start = numbers[0].value_or(0),
                      .end = numbers[1],
                      .stride = numbers[2].value_or(1)};
}

// Parses one of the alternatives between brackets.
absl::StatusOr<JsonPathStep::Steps> ParseSubscript(absl::string_view text) {
  if (text.size() >= 2 && text.front() == '\'' && text.back() == '\'') {
    // As in client-go, a dot separates two names even between quotes.
    return ParseJsonPathSteps(absl::StrCat(".", text.substr(1, text.size() - 2)));
  }
  absl::StatusOr<JsonPathStep> step = ParseIndexOrSlice(text);
  if (!step.ok()) return step.status();
  return JsonPathStep::Steps{*std::move(step)};
}

// `rest` begins after "[". A single subscript is a union with one alternative.
absl::StatusOr<JsonPathStep> TakeSubscripts(absl::string_view& rest) {
  const size_t close = rest.find(']');
  if (close == absl::string_view::npos) return PathSyntaxError("unterminated array", rest);
  JsonPathStep step = {.type = StepType::kUnion};
  for (const absl::string_view text : absl::StrSplit(rest.substr(0, close), ',')) {
    absl::StatusOr<JsonPathStep::Steps> steps = ParseSubscript(absl::StripAsciiWhitespace(text));
    if (!steps.ok()) return steps.status();
    step.operands.push_back(*std::move(steps));
  }
  rest.remove_prefix(close + 1);
  return step;
}

absl::StatusOr<JsonPathStep> TakeStep(absl::string_view& rest) {
  if (absl::StartsWith(rest, "..")) {
    // In "..name", the second dot also begins the field.
    const bool has_name = rest.size() > 2 && (absl::ascii_isalnum(rest[2]) || rest[2] == '_');
    rest.remove_prefix(has_name ? 1 : 2);
    return JsonPathStep{.type = StepType::kDescent};
  }
  if (absl::ConsumePrefix(&rest, ".")) return TakeField(rest);
  if (absl::ConsumePrefix(&rest, "[?(")) return TakeFilter(rest);
  if (absl::ConsumePrefix(&rest, "[")) return TakeSubscripts(rest);
  if (rest.front() == '"' || rest.front() == '\'') return TakeQuoted(rest);
  return TakeNumberOrBoolean(rest);
}

}  // namespace

absl::StatusOr<JsonPathStep::Steps> ParseJsonPathSteps(absl::string_view text) {
  JsonPathStep::Steps steps;
  while (!text.empty()) {
    // "$" and "@" both stand for the current value, so they select nothing new.
    if (absl::StrContains(" $@", text.front())) {
      text.remove_prefix(1);
      continue;
    }
    absl::StatusOr<JsonPathStep> step = TakeStep(text);
    if (!step.ok()) return step.status();
    steps.push_back(*std::move(step));
  }
  return steps;
}

}  // namespace pinnace
