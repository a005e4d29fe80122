#include <cmath>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <boost/json/basic_parser_impl.hpp>

#include "libs/base/text.h"
#include "libs/text/document_builder.h"
#include "libs/text/json.h"
#include "libs/text/unicode.h"

namespace pinnace {
namespace {

// The ways in which the functions of json.h differ in reading a text.
struct Dialect {
  DocumentBuilder::Options builder;
  bool several_values = false;
  bool whole_floats_are_integers = false;
  bool check_only = false;
};

// Receives the events of Boost's parser, and builds a Document. Boost's own tree builder will not
// do, since it hides repeated keys and rounds doubles loosely. Each callback returns false to stop
// the parser.
class ParserEvents {
 public:
  using Error = boost::json::error_code;
  using Text = boost::json::string_view;

  static constexpr size_t max_object_size = boost::json::object::max_size();
  static constexpr size_t max_array_size = boost::json::array::max_size();
  static constexpr size_t max_key_size = boost::json::string::max_size();
  static constexpr size_t max_string_size = boost::json::string::max_size();

  ParserEvents(absl::string_view text, int first_line, Dialect dialect)
      : unseen_(text), line_(first_line), dialect_(dialect), builder_(dialect.builder) {}

  Document Finish() { return std::move(builder_).Finish(); }

  bool on_document_begin(Error&) { return true; }
  bool on_document_end(Error&) { return true; }
  bool on_comment_part(Text, Error&) { return true; }
  bool on_comment(Text, Error&) { return true; }

  bool on_object_begin(Error&) { return Open(boost::json::kind::object); }
  bool on_array_begin(Error&) { return Open(boost::json::kind::array); }
  bool on_object_end(size_t, Error&) { return Close(); }
  bool on_array_end(size_t, Error&) { return Close(); }

  bool on_key_part(Text part, size_t, Error&) { return AppendToToken(part); }
  bool on_string_part(Text part, size_t, Error&) { return AppendToToken(part); }
  bool on_number_part(Text part, Error&) { return AppendToToken(part); }

  // If the callbacks were inlined into the parser's recursion, their locals would be added to every
  // level.
  [[gnu::noinline]] bool on_key(Text last, size_t, Error&) {
    if (dialect_.check_only) return Add(nullptr);
    AppendToToken(last);
    builder_.RefineLine(line_);
    builder_.Key(token_, line_);
    token_.clear();
    return true;
  }
  [[gnu::noinline]] bool on_string(Text last, size_t, Error&) {
    if (!dialect_.check_only) AppendToToken(last);
    return Add(Text(token_));
  }
  [[gnu::noinline]] bool on_double(double, Text last, Error& error) {
    AppendToToken(last);
    double number = 0;
    if (!absl::SimpleAtod(token_, &number) || !std::isfinite(number)) {
      error = boost::json::error::exponent_overflow;
      return false;
    }
    return Add(dialect_.whole_floats_are_integers ? IntegerIfWhole(number) : Json(number));
  }
  bool on_int64(int64_t number, Text last, Error&) {
    AppendToToken(last);
    return Add(number);
  }
  bool on_uint64(uint64_t number, Text last, Error&) {
    AppendToToken(last);
    return Add(number);
  }
  bool on_bool(bool value, Error&) { return Add(value); }
  bool on_null(Error&) { return Add(nullptr); }

 private:
  [[gnu::noinline]] bool Open(boost::json::kind kind) {
    if (dialect_.check_only) return true;
    builder_.Open(kind == boost::json::kind::object ? Json(boost::json::object_kind)
                                                    : Json(boost::json::array_kind),
                  line_);
    return true;
  }

  bool Close() {
    if (!dialect_.check_only) builder_.Close();
    return true;
  }

  template <typename T>
  [[gnu::noinline]] bool Add(T&& scalar) {
    if (!dialect_.check_only) builder_.Add(Json(std::forward<T>(scalar)), line_);
    token_.clear();
    return true;
  }

  // Adds a piece to the current token, and advances `line_` to that piece. The parser reports no
  // positions, but a piece without escapes points into the text.
  [[gnu::noinline]] bool AppendToToken(Text piece) {
    token_.append(piece.data(), piece.size());
    const std::less<> before;
    if (!before(piece.data(), unseen_.begin()) && before(piece.data(), unseen_.end())) {
      const size_t passed = piece.data() - unseen_.data();
      line_ += LineAt(unseen_, passed) - 1;
      unseen_.remove_prefix(passed);
    }
    return true;
  }

  absl::string_view unseen_;  // The rest of the text, from a place on `line_`.
  int line_;
  const Dialect dialect_;
  DocumentBuilder builder_;
  std::string token_;  // The key, string or number being read, which may come in pieces.
};

// Describes a parser's error. `before` and `after` are the text on each side of where it stopped.
std::string DescribeJsonError(boost::json::error_code error, absl::string_view before,
                              absl::string_view after) {
  if (error == boost::json::error::too_deep) {
    return absl::StrCat("JSON is nested more than ", kMaxNesting, " levels deep");
  }
  if (error == boost::json::error::exponent_overflow) return "a number is out of range";
  if (error == boost::json::error::incomplete || after.empty()) {
    return "JSON ends too early; look for a missing closing bracket or quote";
  }
  if (absl::EndsWith(absl::StripTrailingAsciiWhitespace(before), ",") &&
      (after[0] == '}' || after[0] == ']')) {
    return absl::StrCat("JSON allows no comma before ", after.substr(0, 1));
  }
  constexpr size_t kMaxQuotedBytes = 24;
  const absl::string_view rest_of_line = after.substr(0, after.find_first_of("\r\n"));
  const absl::string_view near = Truncate(rest_of_line, kMaxQuotedBytes);
  const std::string advice = LookalikeAdvice(near);
  return absl::StrCat("invalid JSON at '", Printable(near), "'", advice.empty() ? "" : "; ",
                      advice);
}

absl::StatusOr<std::vector<Document>> ParseWithoutRepair(absl::string_view text, Dialect dialect) {
  boost::json::parse_options options;
  options.max_depth = kMaxNesting;
  std::vector<Document> documents;
  int line = 1;
  do {
    boost::json::basic_parser<ParserEvents> parser(options, text, line, dialect);
    boost::json::error_code error;
    const size_t used = parser.write_some(/*more=*/false, text.data(), text.size(), error);
    const absl::string_view rest = text.substr(used);
    if (error || !rest.empty()) line += LineAt(text, used) - 1;
    if (error) return SyntaxError(line, DescribeJsonError(error, text.substr(0, used), rest));
    documents.push_back(parser.handler().Finish());
    text = rest;
  } while (dialect.several_values && !text.empty());
  if (!text.empty()) return SyntaxError(line, "there is more text after the JSON value");
  return documents;
}

constexpr size_t kUnicodeEscapeBytes = 6;     // A backslash, a "u" and four digits.
constexpr uint32_t kHighSurrogates = 0xd800;  // The range ends at 0xdbff.
constexpr uint32_t kLowSurrogates = 0xdc00;   // The range ends at 0xdfff.

// Whether `text` begins with the escape of a code unit in `range`.
bool StartsWithSurrogate(absl::string_view text, uint32_t range) {
  if (text.size() < kUnicodeEscapeBytes || !absl::StartsWith(text, "\\u")) return false;
  uint32_t unit = 0;
  if (!absl::SimpleHexAtoi(text.substr(2, 4), &unit)) return false;
  return (unit & 0xfc00) == range;
}

// Turns each escaped surrogate that is not half of a pair into an escape of U+FFFD.
void ReplaceLoneSurrogates(std::string& text) {
  for (size_t at = text.find('\\'); at != std::string::npos; at = text.find('\\', at + 2)) {
    const absl::string_view rest = absl::string_view(text).substr(at);
    const bool is_high = StartsWithSurrogate(rest, kHighSurrogates);
    if (is_high && StartsWithSurrogate(rest.substr(kUnicodeEscapeBytes), kLowSurrogates)) {
      at += kUnicodeEscapeBytes;
    } else if (is_high || StartsWithSurrogate(rest, kLowSurrogates)) {
      text.replace(at + 2, 4, "fffd");
    }
  }
}

// Boost refuses the broken Unicode that Go repairs. Broken Unicode is rare, so the text is repaired
// only after a failure.
absl::StatusOr<std::vector<Document>> ParseWithRepair(absl::string_view text, Dialect dialect) {
  if (text.empty()) return SyntaxError(1, "expected JSON, found nothing");
  absl::StatusOr<std::vector<Document>> documents = ParseWithoutRepair(text, dialect);
  if (documents.ok()) return documents;
  std::string repaired = ReplaceInvalidUtf8(text);
  ReplaceLoneSurrogates(repaired);
  return repaired == text ? documents.status() : ParseWithoutRepair(repaired, dialect);
}

}  // namespace

absl::StatusOr<Json> ParseJson(absl::string_view text) {
  absl::StatusOr<std::vector<Document>> documents = ParseWithRepair(text, {});
  if (!documents.ok()) return documents.status();
  return std::move(documents->front().value);
}

bool IsValidJson(absl::string_view text, int max_nesting) {
  if (text.empty()) return false;
  boost::json::parse_options options;
  options.max_depth = max_nesting;
  boost::json::basic_parser<ParserEvents> parser(options, text, /*first_line=*/1,
                                                 Dialect{.check_only = true});
  boost::json::error_code error;
  const size_t used = parser.write_some(/*more=*/false, text.data(), text.size(), error);
  return !error && used == text.size();
}

absl::StatusOr<Document> ParseJsonBody(absl::string_view text) {
  absl::StatusOr<std::vector<Document>> documents =
      ParseWithRepair(text, {.builder = {.merge_repeated_objects = true}});
  if (!documents.ok()) return documents.status();
  return std::move(documents->front());
}

absl::StatusOr<std::vector<Document>> ParseJsonStream(absl::string_view text) {
  if (absl::StripAsciiWhitespace(text).empty()) return std::vector<Document>();
  return ParseWithRepair(text, {.builder = {.record_lines = true},
                                .several_values = true,
                                .whole_floats_are_integers = true});
}

}  // namespace pinnace
